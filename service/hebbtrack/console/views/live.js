// The wall of cameras, or one of them, beside the recent events.

import { heading, linkButton } from "../parts/controls.js";
import { h, setChildren } from "../parts/dom.js";
import { addCameraLink, noCameras } from "./cameras.js";
import { eventFeed } from "./feed.js";
import { tile } from "./tile.js";

export function liveView(page) {
  const { session, id, signal } = page;
  if (id) session.camera(id);
  const wall = h("div", { class: "wall" });
  let tiles = null;

  function arrange() {
    const ids = id ? [id] : [...session.cameras.keys()];
    if (tiles && ids.join() === [...tiles.keys()].join()) return;
    tiles = new Map(ids.map((camera) => [camera, tiles?.get(camera) ?? tile(page, camera)]));
    setChildren(wall, ids.length ? [...tiles.values()] : noCameras(session));
  }

  session.on("cameras", arrange, signal);
  arrange();
  const isOneOfMany = id && session.cameras.size > 1;
  const actions = isOneOfMany
    ? linkButton("All cameras", "#/live")
    : session.cameras.size > 0 && addCameraLink(session);
  return [heading("Live", actions), h("div", { class: "split" }, wall, eventFeed(page))];
}
