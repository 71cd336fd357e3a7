// One person's visits, and erasing them.

import { button, facts, heading } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { confirmed, toast } from "../parts/notices.js";
import { duration, moment, plural, shortId } from "../parts/words.js";
import { gallery, thumbnail, trackCard } from "./visits.js";

const BACK = ["Tracks", "#/tracks"];

export async function identityView({ session, id, signal, reload }) {
  let erasing = false;
  session.on("erased", () => erasing || reload(), signal);
  const identity = await session.api.get(`identities/${id}`, {}, signal);
  const { visits, visit_count: count } = identity;

  async function erase() {
    const consequence = `This deletes ${plural(count, "visit")} for good, with the paths, pictures and events.`;
    if (!(await confirmed("Erase this person?", consequence, "Erase"))) return;
    erasing = true;
    await session.api.send("DELETE", `identities/${identity.id}`);
    toast("The person was erased.");
    location.replace(BACK[1]);
  }

  const known = facts([
    ["First seen", moment(identity.first_seen)],
    ["Last seen", identity.present ? "In view now" : moment(identity.last_seen)],
    ["Time in view", visits.length === count && duration(visits.reduce((sum, visit) => sum + visit.duration_s, 0))],
    ["Id", h("code", {}, identity.id)],
  ]);
  const caution = h(
    "small",
    {},
    "People are recognised by their clothes, so those who dress alike may be taken for one.",
  );
  const action = !session.readOnly && button("Erase this person", erase, { symbol: "remove", class: "danger" });
  const title =
    visits.length === count ? plural(count, "visit") : `The newest ${visits.length} of ${plural(count, "visit")}`;
  return [
    heading(`Person ${shortId(identity.id)}`, action, BACK),
    h("section", { class: "card profile" }, thumbnail(identity), h("div", { class: "stack" }, known, caution)),
    h("h2", {}, title),
    gallery(visits.map((visit) => trackCard(session, visit))),
  ];
}
