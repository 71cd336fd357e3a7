// Boxes and trails on a canvas. `unit` is the number of its pixels to a CSS pixel.

import { shortId } from "../parts/words.js";
import { colourOf } from "./colours.js";

const LABEL_PX = 11;
const LABELLED_FROM_PX = 420; // on a narrower picture, labels would hide the people
const TRAIL_MS = 4000;
const HALO = "#07090c70"; // sets a bright colour off from a bright floor

export const footOf = ({ x, y, width, height }) => [x + width / 2, y + height];

export function paintBox(context, unit, { id, state, box, label }) {
  const { width, height } = context.canvas;
  const [x, y] = [box.x * width, box.y * height];
  context.setLineDash(state === "occluded" ? [5 * unit, 4 * unit] : []);
  context.beginPath();
  context.roundRect(x, y, box.width * width, box.height * height, 3 * unit);
  Object.assign(context, { strokeStyle: HALO, lineWidth: 4 * unit }).stroke();
  Object.assign(context, { strokeStyle: colourOf(id), fillStyle: colourOf(id), lineWidth: 2 * unit }).stroke();
  context.setLineDash([]);
  if (width / unit < LABELLED_FROM_PX) return;

  const text = [label, shortId(id), state === "stopped" && state].filter(Boolean).join(" ");
  context.font = `600 ${LABEL_PX * unit}px ui-monospace, Menlo, Consolas, monospace`;
  const [tagWidth, tagHeight] = [context.measureText(text).width + 8 * unit, (LABEL_PX + 5) * unit];
  const left = Math.min(Math.max(x - unit, 0), width - tagWidth);
  const top = Math.max(y - tagHeight - 2 * unit, 0);
  context.beginPath();
  context.roundRect(left, top, tagWidth, tagHeight, 3 * unit);
  context.fill();
  context.fillStyle = "#10151a";
  context.fillText(text, left + 4 * unit, top + (LABEL_PX + 0.5) * unit);
}

export function paintPath(context, unit, points, colour, widthPx = 3) {
  const { width, height } = context.canvas;
  Object.assign(context, { strokeStyle: colour, lineWidth: widthPx * unit, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x * width, y * height);
  context.stroke();
}

/** Where the tracks in view have just been. */
export class Trails {
  #steps = new Map();

  follow({ time, tracks }) {
    const now = Date.parse(time);
    const recent = (id) => (this.#steps.get(id) ?? []).filter(({ at }) => at > now - TRAIL_MS && at < now);
    this.#steps = new Map(tracks.map(({ id, box }) => [id, [...recent(id), { at: now, foot: footOf(box) }]]));
  }

  /** Each tapers off towards its past. */
  paint(context, unit) {
    for (const [id, steps] of this.#steps) {
      for (let index = 1; index < steps.length; index++) {
        const widthPx = 4.5 - (3.5 * (steps.at(-1).at - steps[index].at)) / TRAIL_MS;
        paintPath(context, unit, [steps[index - 1].foot, steps[index].foot], colourOf(id), widthPx);
      }
    }
  }
}
