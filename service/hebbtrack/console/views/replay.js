// Playing a stored path over the camera's view.

import { button, select } from "../parts/controls.js";
import { h, setChildren } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { clock } from "../parts/words.js";
import { colourOf } from "../picture/colours.js";
import { Overlay } from "../picture/overlay.js";
import { footOf, paintBox, paintPath } from "../picture/painting.js";
import { Screen } from "../picture/screen.js";
import { countersOf } from "../picture/shapes.js";

const SPEEDS = ["1", "2", "4", "16"].map((speed) => [speed, `${speed}×`]);
const VEIL = "#07090c70"; // over the people who are there now, and have nothing to do with this path
const CUT_SHORT_MS = 5000; // a running track's path is a little behind anyway

export function replay({ session, signal }, track, path, still) {
  const screen = new Screen("The track's path", signal);
  new Overlay(screen, signal).show(countersOf(session.cameras.get(track.camera)));
  if (path.length === 0) {
    screen.show(still);
    screen.notice = "No path is stored for this track yet.";
    return h("div", { class: "card" }, screen.stage);
  }
  const [times, feet] = [path.map(({ time }) => Date.parse(time)), path.map(({ box }) => footOf(box))];
  const last = path.length - 1;
  const slider = h("input", { type: "range", max: last, value: 0, "aria-label": "Time", oninput: seek });
  const [readout, speed] = [h("time", {}), select(SPEEDS, "1", { "aria-label": "Speed" })];
  const toggle = button("", () => play(animation === null), { class: "primary square" });
  let animation = null;

  function paint(context, unit) {
    const index = slider.valueAsNumber;
    context.fillStyle = VEIL;
    context.fillRect(0, 0, context.canvas.width, context.canvas.height);
    paintPath(context, unit, feet, "#ffffffa0", 2);
    paintPath(context, unit, feet.slice(0, index + 1), colourOf(track.id), 4);
    const { box, occluded } = path[index];
    paintBox(context, unit, { ...track, box, state: occluded && "occluded" });
  }

  function show() {
    readout.textContent = slider.ariaValueText = clock(times[slider.valueAsNumber]);
    screen.repaint();
  }

  function seek() {
    play(false);
    show();
  }

  function play(playing) {
    cancelAnimationFrame(animation);
    animation = null;
    toggle.ariaLabel = playing ? "Pause" : "Play";
    setChildren(toggle, icon(playing ? "pause" : "play"));
    if (!playing) return;
    if (slider.valueAsNumber === last) slider.value = 0;
    let [time, before] = [times[slider.valueAsNumber], performance.now()];
    animation = requestAnimationFrame(function step(now) {
      [time, before] = [time + Math.max(now - before, 0) * speed.value, now];
      let index = slider.valueAsNumber;
      while (times[index + 1] <= time) index++;
      if (index !== slider.valueAsNumber) {
        slider.value = index;
        show();
      }
      if (index === last || signal.aborted) play(false);
      else animation = requestAnimationFrame(step);
    });
  }

  screen.show(still, paint);
  show();
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  const isCut = Date.parse(track.started_at) + 1000 * track.duration_s - times[last] > CUT_SHORT_MS;
  const caption = [
    still
      ? "No video is stored: the path is drawn over the camera's present view."
      : "The camera has no picture now to draw the path over.",
    isCut && ` The replay ends at ${clock(times[last])}; the export has all that is stored.`,
  ];
  const player = h("div", { class: "player" }, toggle, slider, readout, speed);
  return h(
    "div",
    { class: "card board" },
    screen.stage,
    h("div", { class: "padded stack" }, player, h("small", {}, caption)),
  );
}
