// A bar of filters, whose values are kept in the address so that a search can be bookmarked and gone back to.

import { queryOf } from "../service/api.js";
import { button, field } from "./controls.js";
import { h, setChildren } from "./dom.js";
import { emptyState } from "./notices.js";

export function labelField(query) {
  const attributes = { name: "label", value: query.get("label"), placeholder: "Any", autocapitalize: "none", size: 12 };
  return field("Label", h("input", attributes));
}

/**
 * Gives the bar, and an element for the results.
 * `search(values, signal)` gives the results' elements. Its signal is aborted when they are replaced.
 */
export function filtered({ session, signal }, fields, search) {
  const form = h(
    "form",
    { class: "filters", role: "search", onchange, onsubmit: (event) => event.preventDefault() },
    fields,
  );
  const results = h("div", { class: "stack" });
  const values = () => Object.fromEntries(new FormData(form));
  let searching = new AbortController();
  let failed = false;

  async function run() {
    searching.abort();
    searching = new AbortController();
    const current = AbortSignal.any([signal, searching.signal]);
    results.ariaBusy = "true";
    failed = false;
    const content = await search(values(), current).catch((error) => {
      if (error.status === undefined) throw error;
      failed = !current.aborted;
      return emptyState("This cannot be shown", error.message, button("Try again", run));
    });
    if (current.aborted) return;
    results.ariaBusy = null;
    setChildren(results, content);
  }

  function onchange() {
    if (!form.checkValidity()) return;
    history.replaceState(null, "", location.hash.split("?")[0] + queryOf(values()));
    run();
  }

  session.on("connection", (state) => state === "live" && failed && run(), signal);
  session.on("erased", run, signal);
  run();
  return [form, results];
}
