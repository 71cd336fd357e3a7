// Every camera and its health.

import { heading, linkButton, row } from "../parts/controls.js";
import { h, updateChildren } from "../parts/dom.js";
import { emptyState } from "../parts/notices.js";
import { health, stateBadge } from "./health.js";

export const addCameraLink = ({ readOnly }, kind = "") =>
  !readOnly && linkButton("Add camera", "#/add", { symbol: "add", class: kind });

export function noCameras(session) {
  const text = session.readOnly
    ? "Someone with the full token has to add one."
    : "Add a network camera, draw a line on its picture, and it starts counting.";
  return emptyState("No cameras yet", text, addCameraLink(session, "primary"));
}

function entry({ session, signal }, id) {
  const [about, state] = [h("div", { class: "about" }), h("div", { class: "stack" })];
  function update() {
    const camera = session.cameras.get(id);
    if (!camera) return;
    const title = h("div", { class: "title" }, h("h2", {}, session.nameOf(id)), stateBadge(camera));
    updateChildren(about, title, h("small", {}, camera.url));
    updateChildren(state, health(camera));
  }
  session.on("cameras", update, signal);
  update();
  const links = [
    linkButton("Watch", `#/live/${id}`, { symbol: "live" }),
    !session.readOnly && linkButton("Draw", `#/draw/${id}`, { symbol: "draw" }),
    linkButton("Settings", `#/camera/${id}`, { symbol: "settings" }),
  ];
  return h("article", { class: "card camera-entry" }, about, state, row(links));
}

export function camerasView(page) {
  const { session, signal, reload } = page;
  const ids = [...session.cameras.keys()];
  session.on("cameras", () => [...session.cameras.keys()].join() !== ids.join() && reload(), signal);
  const entries = h(
    "div",
    { class: "stack" },
    ids.map((id) => entry(page, id)),
  );
  return [
    heading("Cameras", ids.length > 0 && addCameraLink(session, "primary")),
    ids.length ? entries : noCameras(session),
  ];
}
