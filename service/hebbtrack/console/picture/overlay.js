// Shapes and their labels, over a screen.

import { h, percent, setChildren, svg, updateChildren } from "../parts/dom.js";
import { directionName } from "../parts/words.js";
import { titleOf } from "./shapes.js";

const ARROW_PX = 34;
const HEAD_PX = 9;
const LABEL_ROOM_PX = 34;
const LABEL_GAP_PX = 3;

export const middleOf = (points) =>
  [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
export const placed = ([x, y]) => ({ left: percent(x), top: percent(y) });

export class Overlay {
  #drawing = svg("svg", { "aria-hidden": "true" });
  #labels = h("div", {});
  element = h("div", { class: "overlay" }, this.#drawing, this.#labels);
  #shown = [[], {}];
  /** A copy of the labels before they were moved apart, so that they are measured only when they change. */
  #unmoved = null;

  constructor(screen, signal) {
    screen.element.append(this.element);
    const resizing = new ResizeObserver(() => this.show(...this.#shown));
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** `figures(shape)` gives what follows a name. A `draft` is a shape that is still being drawn. */
  show(shapes, options = {}) {
    this.#shown = [shapes, options];
    const { figures = () => null, selected = null, draft = null } = options;
    const size = [this.element.clientWidth, this.element.clientHeight];
    if (!size[0]) return;
    // Lines and marks lie on top, so that they can be picked within a polygon.
    const outlines = shapes
      .toSorted((one, other) => other.points.length - one.points.length)
      .map((shape) => outline(shape, size, shape === selected ? "selected" : "", shapes.indexOf(shape)));
    updateChildren(this.#drawing, outlines, draft && outline(draft, size, "draft"));
    const labels = h(
      "div",
      { "data-size": size.join() },
      shapes.map((shape) => label(shape, titleOf(shape, shapes), figures(shape), size)),
      shapes.filter(({ kind }) => kind === "line").map((line) => directionLabel(line, size)),
    );
    if (labels.isEqualNode(this.#unmoved)) return;
    this.#unmoved = labels.cloneNode(true);
    setChildren(this.#labels, [...labels.children]);
    moveApart([...this.#labels.children], this.element.getBoundingClientRect());
  }
}

/** Each goes up or down to the nearest free place, if the picture has one. An arrow's word has the first choice. */
function moveApart(labels, picture) {
  const isWord = (element) => element.classList.contains("direction");
  const measured = labels
    .toSorted((one, other) => isWord(other) - isWord(one))
    .map((element) => [element, element.getBoundingClientRect()]);
  const taken = [];
  for (const [element, { left, right, top, height }] of measured) {
    const column = taken.filter((box) => box.left < right && left < box.right);
    const isFree = (y) => column.every((box) => y + height <= box.top || box.bottom <= y);
    const places = column
      .flatMap((box) => [box.top - LABEL_GAP_PX - height, box.bottom + LABEL_GAP_PX])
      .filter((y) => y >= picture.top && y + height <= picture.bottom)
      .sort((one, other) => Math.abs(one - top) - Math.abs(other - top));
    const y = [top, ...places].find(isFree) ?? top;
    element.style.marginTop = `${y - top}px`;
    taken.push({ left, right, top: y, bottom: y + height });
  }
}

const inPixels = (points, [width, height]) => points.map(([x, y]) => [x * width, y * height]);

/** Steps `along` the way in and `across` it from a line's middle. In is rightwards over a line drawn downwards. */
function wayIn([[x0, y0], [x1, y1]]) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const [dx, dy] = [(y1 - y0) / length, (x0 - x1) / length];
  return (along, across = 0) => [(x0 + x1) / 2 + along * dx - across * dy, (y0 + y1) / 2 + along * dy + across * dx];
}

function outline({ kind, points }, size, state, index = null) {
  const pixels = inPixels(points, size);
  let d = `M${pixels.join("L")}${points.length > 2 && state !== "draft" ? "Z" : ""}`;
  if (kind === "mark") d += "m-7,0h14m-7,-7v14";
  if (kind === "line" && points.length === 2) {
    const at = wayIn(pixels);
    const head = [at(ARROW_PX - HEAD_PX, HEAD_PX), at(ARROW_PX), at(ARROW_PX - HEAD_PX, -HEAD_PX)];
    d += `M${at(0)}L${at(ARROW_PX)}M${head.join("L")}`;
  }
  const strokes = ["grip", "edge", "stroke"].map((part) => svg("path", { class: part, d }));
  return svg("g", { class: `shape ${kind} ${state}`, "data-shape": index }, strokes);
}

/** It hangs below the shape, where it hides floor rather than people, and slides so as to stay within the picture. */
function label({ kind, points }, title, figures, [, height]) {
  const [lowest] = points.toSorted((one, other) => other[1] - one[1]);
  const [x, y] = [kind === "line" ? lowest[0] : middleOf(points)[0], lowest[1]];
  const slide = x < 0.2 || x > 0.8 ? -x : -0.5;
  const style = {
    ...placed([x, y]),
    translate: `${percent(slide)} ${(1 - y) * height > LABEL_ROOM_PX ? "10px" : "calc(-100% - 10px)"}`,
  };
  return h("span", { class: `label ${kind}`, style }, h("b", {}, title), figures && h("span", {}, figures));
}

function directionLabel(line, size) {
  const at = wayIn(inPixels(line.points, size));
  const [[x, y], [tipX, tipY]] = [at(ARROW_PX + 4), at(ARROW_PX + 5)];
  const translate = [tipX - x, tipY - y].map((step) => percent((step - 1) / 2)).join(" ");
  return h(
    "span",
    { class: "label direction", style: { ...placed([x / size[0], y / size[1]]), translate } },
    directionName(line, "in"),
  );
}
