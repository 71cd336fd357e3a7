// The events that the console follows, in words.

import { duration, shortId } from "./words.js";

const ENDINGS = { left: "left the picture", lost: "was lost" };
const named = (id) => (id ? shortId(id) : "[erased]");

const WORDS = {
  "track.started": ({ label }) => (label ? `appeared: ${label}` : "appeared"),
  "track.labelled": ({ label }) => `is labelled ${label}`,
  "track.ended": ({ reason, summary }) => `${ENDINGS[reason] ?? "was cut off"} after ${duration(summary.duration_s)}`,
  "track.merged": ({ into }) => `turned out to be ${named(into)}`,
  "track.revised": ({ swapped_with }) => (swapped_with ? `was mixed up with ${shortId(swapped_with)}` : "was revised"),
  "identity.matched": ({ score }) => `was here before (${Math.round(100 * score)}% sure)`,
  "identity.deleted": () => "Someone was erased",
  "line.crossed": ({ line, direction, direction_name }) => `crossed ${line}: ${direction_name ?? direction}`,
  "zone.entered": ({ zone }) => `entered ${zone}`,
  "zone.exited": ({ zone, dwell_s }) => `left ${zone} after ${duration(dwell_s)}`,
  "zone.loitering": ({ zone, dwell_s }) => `has been in ${zone} for ${duration(dwell_s)}`,
  "event.retracted": ({ line, zone }) => `had a count at ${line ?? zone} corrected`,
  "scene.changed": ({ moved }) => (moved ? "The camera was moved: check what is drawn on it" : "The light changed"),
  "camera.online": () => "Camera online",
  "camera.offline": () => "Camera offline",
  "log.gap": () => "Some records could not be stored",
};

export const EVENT_TYPES = Object.keys(WORDS);
/** What is left of an erased person's stay in a zone has no track. */
export const eventWords = (event) => (event.zone && !event.track ? "Someone " : "") + WORDS[event.type](event);
