// What keeps a drawing from being saved, in terms of the shapes on the picture.

import { KINDS, titleOf } from "../picture/shapes.js";

const MIN_MARKS = 4;

/** The first slip that needs no service to see, as `{ shape, text }`; or null. */
export function slipIn(shapes) {
  for (const shape of shapes) {
    const twin = (other) => other !== shape && other.kind === shape.kind && other.name.trim() === shape.name.trim();
    if (shape.name?.trim() === "") return { shape, text: `Give this ${shape.kind} a name.` };
    if (shape.name && shapes.filter(({ name }) => name).some(twin)) {
      return { shape, text: `Two ${shape.kind}s are called “${shape.name}”. Give each its own name.` };
    }
    if (shape.x === "" || shape.y === "") {
      return { shape, text: `${titleOf(shape, shapes)} needs its x and y: where it is on the floor, in metres.` };
    }
  }
  const marks = shapes.filter(({ kind }) => kind === "mark");
  if (marks.length === 0 || marks.length >= MIN_MARKS) return null;
  return { shape: marks[0], text: `A calibration needs at least ${MIN_MARKS} points. Add more, or delete these.` };
}

/** The service names a shape by its place, as in `lines[2].name`. */
export function refusalIn(shapes, message) {
  const [place, field, index] = message.match(/^(\w+)\[(\d+)\]\.?/) ?? [];
  const shape = shapes.filter(({ kind }) => KINDS[kind].field === field?.toLowerCase())[index];
  return shape
    ? { shape, text: `${titleOf(shape, shapes)}: ${message.slice(place.length).trim()}` }
    : { text: message };
}
