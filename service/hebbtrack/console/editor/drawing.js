// What is being edited: the shapes, the one that is selected or half drawn, and the way back.

import { KINDS, shapesOf } from "../picture/shapes.js";

const DIGITS = 4; // as the service keeps them
const POINTS = { line: 2, mark: 1 }; // a polygon has any number
export const MIN_CORNERS = 3;
const BLANKS = { line: { in: "", out: "" }, zone: { loitering: "" }, mask: {}, mark: { x: "", y: "" } };
const NAMES = { line: "Line", zone: "Zone" };

export const isPolygon = ({ kind }) => !(kind in POINTS);
export const within = (point) => point.map((side) => Number(Math.min(Math.max(side, 0), 1).toFixed(DIGITS)));

export class Drawing extends EventTarget {
  shapes;
  selected = null;
  draft = null;
  #camera;
  #saved;
  #past = [];
  #lastStep = null;

  constructor(camera) {
    super();
    this.#camera = camera;
    this.shapes = shapesOf(camera);
    this.#saved = this.#settings();
  }

  /** Why shapes of this kind cannot be changed, if so. */
  lockOn(kind) {
    if (this.#camera.read_only.includes(KINDS[kind].field)) return "Set in the config file, so change them there.";
    const { calibration } = this.#camera;
    if (kind === "mark" && calibration && !calibration.points) return "This camera has a lens calibration instead.";
    return null;
  }

  /** The fields that differ from those saved, as a PATCH takes them. */
  get change() {
    const differs = ([field, value]) => JSON.stringify(value) !== JSON.stringify(this.#saved[field]);
    return Object.fromEntries(Object.entries(this.#settings()).filter(differs));
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canFinish() {
    return this.draft !== null && this.draft.points.length >= (POINTS[this.draft.kind] ?? MIN_CORNERS);
  }

  select(shape) {
    [this.selected, this.draft, this.#lastStep] = [shape, null, null];
    this.#tell();
  }

  begin(kind) {
    [this.selected, this.draft] = [null, { kind, points: [] }];
    this.#tell();
  }

  place(point) {
    this.draft.points.push(within(point));
    if (this.draft.points.length === POINTS[this.draft.kind]) this.finish();
    else this.#tell();
  }

  takeBack() {
    this.draft.points.pop();
    this.#tell();
  }

  finish() {
    const shape = { ...this.draft, ...BLANKS[this.draft.kind], name: this.#freeName(this.draft.kind) };
    this.#remember();
    this.shapes.push(shape);
    this.select(shape);
    this.dispatchEvent(new Event("finished"));
  }

  /** Changes the selected shape. Changes with the same `step`, such as those of one drag, are undone together. */
  edit(values, step = null) {
    this.#remember(step);
    Object.assign(this.selected, values);
    this.#tell();
  }

  remove() {
    this.#remember();
    this.shapes = this.shapes.filter((shape) => shape !== this.selected);
    this.select(null);
  }

  undo() {
    const index = this.shapes.indexOf(this.selected);
    this.shapes = this.#past.pop() ?? this.shapes;
    this.select(this.shapes[index] ?? null);
  }

  #remember(step = null) {
    if (step === null || step !== this.#lastStep) this.#past.push(structuredClone(this.shapes));
    this.#lastStep = step;
  }

  #freeName(kind) {
    if (!(kind in NAMES)) return undefined;
    for (let number = 1; ; number++) {
      const name = `${NAMES[kind]} ${number}`;
      if (!this.shapes.some((shape) => shape.name === name)) return name;
    }
  }

  #settings() {
    const ofKind = (kind) => this.shapes.filter((shape) => shape.kind === kind);
    return Object.fromEntries(Object.entries(KINDS).map(([kind, { field, write }]) => [field, write(ofKind(kind))]));
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}
