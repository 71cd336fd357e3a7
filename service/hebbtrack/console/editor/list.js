// The shapes as a list, in which the selected one shows its settings.

import { button, field, row } from "../parts/controls.js";
import { h, setChildren } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { titleOf } from "../picture/shapes.js";

const GROUPS = {
  line: ["Lines", "Count who crosses, each way. Draw them on the floor, where feet pass."],
  zone: ["Zones", "Count who is inside, and for how long."],
  mask: ["Masks", "Ignore a screen, a tree or a road."],
  mark: ["Calibration points", "Four or more measured marks on the floor give places and speeds in metres."],
};

export class ShapeList {
  element = h("div", { class: "shape-list", tabindex: -1 });
  #drawing;
  #titles = new Map();
  #selected;

  constructor(drawing) {
    this.#drawing = drawing;
    drawing.addEventListener("change", () => this.#update());
    this.#build();
  }

  focusSettings() {
    const first = this.element.querySelector("input");
    first?.focus({ preventScroll: true });
    first?.select();
    return Boolean(first);
  }

  /** It is rebuilt only when it must be, so that typing goes undisturbed. */
  #update() {
    const { shapes, selected } = this.#drawing;
    const isSame = shapes.length === this.#titles.size && shapes.every((shape) => this.#titles.has(shape));
    if (!isSame || selected !== this.#selected) this.#build();
    else for (const [shape, title] of this.#titles) title.textContent = titleOf(shape, shapes);
  }

  #build() {
    const { shapes, selected } = this.#drawing;
    this.#selected = selected;
    this.#titles = new Map(shapes.map((shape) => [shape, h("span", {}, titleOf(shape, shapes))]));
    const groups = Object.entries(GROUPS).map(([kind, [title, purpose]]) => {
      const items = shapes.filter((shape) => shape.kind === kind).map((shape) => this.#item(shape));
      const about = h("small", {}, this.#drawing.lockOn(kind) ?? purpose);
      return h("section", {}, h("h2", { class: kind }, icon(kind), title), about, items);
    });
    setChildren(this.element, groups);
  }

  #item(shape) {
    const isOpen = shape === this.#selected;
    const choose = () => {
      this.#drawing.select(isOpen ? null : shape);
      this.#titles.get(shape).parentElement.focus();
    };
    const opener = h(
      "button",
      { type: "button", class: "opener", "aria-expanded": String(isOpen), onclick: choose },
      this.#titles.get(shape),
    );
    const disabled = Boolean(this.#drawing.lockOn(shape.kind));
    return h(
      "div",
      { class: "item" },
      opener,
      isOpen && h("fieldset", { class: "stack", disabled }, this.#settings(shape)),
    );
  }

  #remove() {
    this.#drawing.remove();
    this.element.focus({ preventScroll: true }); // its button is gone
  }

  #settings(shape) {
    const drawing = this.#drawing;
    const input = (key, attributes) =>
      h("input", {
        value: shape[key],
        oninput: ({ target }) => drawing.edit({ [key]: target.value }, key),
        ...attributes,
      });
    const pair = (...fields) => h("div", { class: "pair" }, fields);
    const name = () => field("Name", input("name"));
    const metres = (key) => field(`${key}, in metres`, input(key, { type: "number", step: "any" }));
    const remove = button("Delete", () => this.#remove(), { symbol: "remove", class: "danger" });
    const flip = button("Flip arrow", () => drawing.edit({ points: shape.points.toReversed() }), { symbol: "swap" });
    const way = (label, key) => field(label, input(key, { placeholder: key }));
    const loitering = input("loitering", { type: "number", min: 0, step: "any", placeholder: "Never" });
    return {
      line: () => [name(), pair(way("With the arrow", "in"), way("Against it", "out")), row(flip, remove)],
      zone: () => [name(), field("Report loitering after (seconds)", loitering), row(remove)],
      mask: () => row(remove),
      mark: () => [pair(metres("x"), metres("y")), row(remove)],
    }[shape.kind]();
  }
}
