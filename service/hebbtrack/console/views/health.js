// How a camera is doing.

import { facts } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { note } from "../parts/notices.js";
import { cause } from "../parts/words.js";
import { stateOf } from "../picture/live-screen.js";

const OVERLOAD =
  "The machine cannot keep up, so frames are dropped. Use the camera's substream, or lower its frames a second.";
/** What to try, for words in the service's account of a failure. */
const ADVICE = [
  [/user name/, "Some cameras have a separate account for their streams."],
  [/no stream at this path/, "The path differs by make: see the examples under Address."],
  [
    /did not answer|cannot reach/,
    "Is the camera on, on the same network as the service, and RTSP turned on in its settings?",
  ],
  [/single picture/, "Use the address of its video stream."],
];

export const adviceOn = (error) => ADVICE.find(([words]) => words.test(error))?.[1] ?? "";

export function stateBadge(camera) {
  const state = camera.state === "online" && camera.overloaded ? "overloaded" : stateOf(camera);
  return h("span", { class: "badge", "data-state": state }, state);
}

export function health(camera) {
  if (stateOf(camera) === "off") return note("This camera is turned off.");
  if (camera.state !== "online") return camera.error ? note(cause(camera.error), "bad") : note("Connecting…");
  const { fps, lag_s, frames_processed: analysed, frames_dropped: dropped } = camera;
  const figures = [
    ["Frames a second", fps.toFixed(1)],
    ["Delay", `${Math.round(1000 * lag_s)} ms`],
    ["Analysed", analysed.toLocaleString()],
    ["Dropped", `${((100 * dropped) / (analysed + dropped || 1)).toFixed(1)}%`],
  ];
  return [facts(figures, "figures"), camera.overloaded && note(OVERLOAD, "warning")];
}
