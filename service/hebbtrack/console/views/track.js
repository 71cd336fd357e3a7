// One track: its path, what is known of it, and its exports.

import { facts, heading, linkButton, panel, row } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { exportButton } from "../parts/exporting.js";
import { duration, moment, plural, shortId } from "../parts/words.js";
import { stillOf } from "../picture/screen.js";
import { replay } from "./replay.js";
import { thumbnail } from "./visits.js";

const MAX_PAGES = 30; // of 1000 points: half an hour at 15 frames a second
const ENDINGS = {
  left: "It left the picture",
  lost: "It was lost from sight",
  camera_offline: "The camera went offline",
  shutdown: "The camera was stopped",
  interrupted: "The service was interrupted",
};

export async function trackView(page) {
  const { session, signal } = page;
  const { api } = session;
  session.on("erased", page.reload, signal);
  const track = await api.get(`tracks/${page.id}`, {}, signal);
  const [path, identity, still] = await Promise.all([
    api.all(`tracks/${track.id}/path`, {}, signal, MAX_PAGES),
    api.get(`identities/${track.identity}`, {}, signal),
    stillOf(page, track.camera),
  ]);
  const known = facts([
    ["Camera", session.nameOf(track.camera)],
    ["Label", track.label],
    ["Started", moment(track.started_at)],
    ["Duration", duration(track.duration_s)],
    ["End", track.state === "ended" ? (ENDINGS[track.reason] ?? track.reason) : "Still in view"],
    ["Id", h("code", {}, track.id)],
  ]);
  const visits = linkButton(`This person: ${plural(identity.visit_count, "visit")}`, `#/identity/${identity.id}`, {
    symbol: "tracks",
  });
  const query = () => ({ what: "paths", track: track.id });
  const exports = ["csv", "jsonl", "mot"].map((format) => exportButton(api, `track-${track.id}`, format, query));
  const side = h(
    "div",
    { class: "stack" },
    h("section", { class: "card stack" }, thumbnail(track), known, visits),
    panel("Export its path", row(exports)),
  );
  return [
    heading(`Track ${shortId(track.id)}`, [], ["Tracks", "#/tracks"]),
    h("div", { class: "split" }, replay(page, track, path, still), side),
  ];
}
