// Where people spent their time, over the camera's view.

import { h } from "../parts/dom.js";
import { Overlay } from "../picture/overlay.js";
import { Screen, stillOf } from "../picture/screen.js";
import { countersOf } from "../picture/shapes.js";

const WIDTH_PX = 960;

/** It fills in by itself, so that the charts need not wait for it. `span` has `camera`, `label` and the period. */
export function heatMap(page, span) {
  const { session, signal } = page;
  const screen = new Screen("Heat map", signal);
  new Overlay(screen, signal).show(countersOf(session.cameras.get(span.camera)));
  screen.notice = "Adding up the paths…";

  async function load() {
    const asking = session.api.blob("heatmap.png", { ...span, width: WIDTH_PX }, signal).then(createImageBitmap);
    const [heat, still] = await Promise.all([asking, stillOf(page, span.camera)]);
    screen.notice = "";
    if (still)
      screen.show(still, (context) => context.drawImage(heat, 0, 0, context.canvas.width, context.canvas.height));
    else screen.show(heat);
  }

  load().catch(({ message }) => (screen.notice = message));
  const about = [
    h("h2", {}, "Heat map"),
    h("small", {}, "Where people's feet were in this period. The brighter, the more time was spent there."),
  ];
  return h("section", { class: "card" }, h("div", { class: "padded" }, about), screen.stage);
}
