// The recent events, newest first.

import { h, setChildren } from "../parts/dom.js";
import { eventWords } from "../parts/event-words.js";
import { when } from "../parts/words.js";
import { trackTag } from "../picture/colours.js";

export function eventFeed({ session, id, signal }) {
  const list = h("ol", { class: "feed" });
  const card = h("aside", { class: "card events" }, h("h2", {}, "Recent events"), list);
  const isWanted = ({ camera }) => !id || camera === id;

  function item(event) {
    const where = !id && session.cameras.size > 1 && h("span", { class: "where" }, session.nameOf(event.camera));
    const content = [
      event.track && trackTag(event.track),
      h("span", { class: "what" }, eventWords(event), where),
      h("time", { datetime: event.time }, when(event.time)),
    ];
    return h(
      "li",
      { title: event.error },
      event.track ? h("a", { href: `#/track/${event.track}` }, content) : h("div", {}, content),
    );
  }

  function add(event) {
    if (card.classList.contains("held")) return;
    if (isWanted(event)) list.prepend(item(event));
    list.children[session.events.length]?.remove();
  }

  const fill = () => setChildren(list, session.events.filter(isWanted).map(item).reverse());
  // A row that moved on as it was about to be clicked would open the wrong track.
  list.addEventListener("pointerenter", ({ pointerType }) => card.classList.toggle("held", pointerType === "mouse"));
  list.addEventListener("pointerleave", ({ pointerType }) => {
    card.classList.remove("held");
    if (pointerType === "mouse") fill();
  });
  session.on("event", add, signal);
  session.on("events", fill, signal);
  fill();
  return card;
}
