// One camera on the wall: its picture, with its lines and zones and their counts for today.

import { linkButton } from "../parts/controls.js";
import { h, updateChildren } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { directionName } from "../parts/words.js";
import { LiveScreen } from "../picture/live-screen.js";
import { Overlay } from "../picture/overlay.js";
import { countersOf } from "../picture/shapes.js";
import { Tally } from "../service/tally.js";
import { stateBadge } from "./health.js";

export function tile(page, id) {
  const { session, signal } = page;
  const screen = new LiveScreen(page, id);
  const overlay = new Overlay(screen, signal);
  const tally = new Tally(page, id, () => screen.isWatched, update);
  const [name, inView] = [h("div", { class: "title" }), h("span", { class: "quiet in-view" })];
  const totals = h("ul", { class: "totals", "aria-label": "Counts today" });
  let tracks = null;

  /** Pairs of a number and what it counts. */
  function figuresOf(shape) {
    const today = tally.of(shape);
    if (shape.kind === "line") return ["in", "out"].map((way) => [today?.[way] ?? "–", directionName(shape, way)]);
    const inside = tracks?.filter(({ zones }) => zones.includes(shape.name)).length;
    return [
      [today?.entered ?? "–", "entered"],
      [inside ?? "–", "inside now"],
    ];
  }

  function total(shape) {
    const figures = figuresOf(shape).map(([count, word]) =>
      h("span", {}, h("b", {}, count.toLocaleString()), " ", word, " "),
    );
    const label = h("span", { class: `name ${shape.kind}` }, icon(shape.kind), h("span", {}, shape.name), " ");
    return h("li", {}, h("a", { href: `#/counts?camera=${id}` }, label, figures));
  }

  function update() {
    const camera = session.cameras.get(id);
    if (camera?.state !== "online") tracks = null;
    const shapes = countersOf(camera);
    overlay.show(shapes, {
      figures: (shape) =>
        figuresOf(shape)
          .map((figure) => figure.join(" "))
          .join(" · "),
    });
    const title = h("h2", {}, h("a", { href: `#/live/${id}` }, session.nameOf(id)));
    updateChildren(name, title, camera && stateBadge(camera));
    inView.textContent = tracks ? `${tracks.length} in view` : "";
    const invitation = h(
      "li",
      { class: "invitation" },
      h("a", { href: `#/draw/${id}` }, "Draw a line or a zone"),
      " to start counting.",
    );
    const counts = [h("li", { class: "today" }, "Today"), shapes.map(total)];
    updateChildren(totals, shapes.length ? counts : camera && !session.readOnly && invitation);
  }

  const link = (label, view, symbol) =>
    linkButton(h("span", {}, label), `#/${view}/${id}`, { symbol, class: "plain", "aria-label": label, title: label });
  const links = [!session.readOnly && link("Draw", "draw", "draw"), link("Settings", "camera", "settings")];
  const caption = h("div", { class: "caption" }, name, inView, links);
  screen.onframe = (frame) => {
    tracks = frame.tracks;
    update();
  };
  session.on("cameras", update, signal);
  update();
  return h("article", { class: "card tile" }, caption, screen.stage, totals);
}
