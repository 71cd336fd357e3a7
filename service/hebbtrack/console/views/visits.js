// Tracks and identities as cards with their thumbnails.

import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { duration, plural, shortId, when } from "../parts/words.js";

export function thumbnail({ thumbnail_url: url }) {
  const picture = url ? h("img", { src: `.${url}`, alt: "", loading: "lazy" }) : icon("tracks");
  return h("span", { class: "thumbnail" }, picture);
}

function card(record, href, time, lines, isPresent) {
  const present = isPresent && h("span", { class: "pill" }, "In view");
  const text = [h("b", {}, when(time)), lines.map((line) => h("small", {}, line))];
  return h("li", {}, h("a", { class: "card visit", href }, thumbnail(record), present, text));
}

export function trackCard(session, track) {
  const about = [track.label, duration(track.duration_s), shortId(track.id)].filter(Boolean).join(" · ");
  const lines = [about, session.nameOf(track.camera)];
  return card(track, `#/track/${track.id}`, track.started_at, lines, track.state !== "ended");
}

export function identityCard(session, identity) {
  const lines = [plural(identity.visit_count, "visit"), identity.cameras.map((id) => session.nameOf(id)).join(", ")];
  return card(identity, `#/identity/${identity.id}`, identity.last_seen, lines, identity.present);
}

export const gallery = (cards) => h("ul", { class: "gallery" }, cards);
