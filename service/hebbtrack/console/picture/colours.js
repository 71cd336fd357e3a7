// A track's colour, the same in the picture and in the lists.

import { h } from "../parts/dom.js";
import { shortId } from "../parts/words.js";

const GOLDEN_ANGLE = 137.5; // tracks that follow one another get hues that are far apart
const REMEMBERED = 2000;

const hues = new Map();
let lastHue = 60;

export function colourOf(id) {
  if (!hues.has(id)) {
    lastHue = (lastHue + GOLDEN_ANGLE) % 360;
    hues.set(id, lastHue);
    if (hues.size > REMEMBERED) hues.delete(hues.keys().next().value);
  }
  return `oklch(0.8 0.17 ${hues.get(id)})`;
}

export const trackTag = (id) =>
  h("span", { class: "tag", title: id, style: { background: colourOf(id) } }, shortId(id));
