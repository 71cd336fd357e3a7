// How a track is told apart, the same in the picture and in the list of events.

const GOLDEN_ANGLE = 137.5; // tracks that follow one another get hues that are far apart
const REMEMBERED = 2000;

const hues = new Map();
let lastHue = 60;

export const shortId = (id) => id.slice(0, 4);

export function colourOf(id) {
  if (!hues.has(id)) {
    lastHue = (lastHue + GOLDEN_ANGLE) % 360;
    hues.set(id, lastHue);
    if (hues.size > REMEMBERED) hues.delete(hues.keys().next().value);
  }
  return `oklch(0.8 0.17 ${hues.get(id)})`;
}
