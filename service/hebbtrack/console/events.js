// The list of recent events, newest first.

import { colourOf, shortId } from "./labels.js";

const MAX_ROWS = 100;
const ENDINGS = { left: "left", lost: "was lost" };
const WORDS = {
  "track.started": () => "appeared",
  "track.occluded": () => "is hidden",
  "track.resumed": () => "is back in sight",
  "track.stopped": () => "stopped",
  "track.moved": () => "moved on",
  "track.ended": ({ reason, summary }) => `${ENDINGS[reason] ?? "was cut off"} after ${duration(summary.duration_s)}`,
  "track.merged": ({ into }) => `turned out to be ${named(into)}`,
  "track.revised": ({ swapped_with }) => (swapped_with ? `was mixed up with ${shortId(swapped_with)}` : "was revised"),
  "identity.matched": ({ identity, score }) => `is identity ${named(identity)} (${Math.round(100 * score)}%)`,
  "identity.deleted": () => "Someone was erased",
  "scene.changed": ({ moved }) => (moved ? "The camera was moved" : "The light changed"),
  "camera.online": () => "Camera online",
  "camera.offline": () => "Camera offline",
  "log.gap": ({ dropped }) => `${dropped} events could not be stored`,
};

const named = (id) => (id ? shortId(id) : "[erased]");
const duration = (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);

export function addEvent(list, event, cameraName) {
  const row = document.querySelector("#event").content.firstElementChild.cloneNode(true);
  if (event.track) {
    const tag = row.querySelector(".tag");
    tag.textContent = shortId(event.track);
    tag.title = event.track;
    tag.style.background = colourOf(event.track);
  }
  row.title = event.error ?? event.type;
  row.querySelector(".what").textContent = WORDS[event.type]?.(event) ?? event.type;
  row.querySelector(".where").textContent = cameraName;
  Object.assign(row.querySelector("time"), {
    dateTime: event.time,
    textContent: new Date(event.time).toLocaleTimeString(),
  });
  list.prepend(row);
  list.children[MAX_ROWS]?.remove();
}
