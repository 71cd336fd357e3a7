// Buttons, fields and headings that the views share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./notices.js";

let hints = 0;

/** Runs `action` unless it is running already. A refusal goes to `onRefusal`. */
export async function busyWith(control, action, onRefusal = ({ message }) => toast(message, "bad")) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (error.status === undefined) throw error;
    onRefusal(error);
  } finally {
    control.ariaBusy = null;
  }
}

export function button(label, action, { symbol, onRefusal, ...attributes } = {}) {
  const onclick = ({ currentTarget }) => busyWith(currentTarget, action, onRefusal);
  return h("button", { type: "button", onclick, ...attributes }, symbol && icon(symbol), label);
}

export function linkButton(label, href, { symbol, class: kind = "", ...attributes } = {}) {
  return h("a", { href, class: `button ${kind}`, ...attributes }, symbol && icon(symbol), label);
}

export function field(label, control, hint = null) {
  const id = hint && `hint-${++hints}`;
  if (hint) control.setAttribute("aria-describedby", id);
  const labelled = h(
    "label",
    { class: control.type === "checkbox" ? "check" : "field" },
    h("span", {}, label),
    control,
  );
  return h("div", { class: "setting" }, labelled, hint && h("small", { id }, hint));
}

/** `choices` are pairs of a value and its label. */
export function select(choices, value, attributes = {}) {
  const options = choices.map(([choice, label]) => h("option", { value: choice, selected: choice === value }, label));
  return h("select", attributes, options);
}

/** `back` is the label and address of the view above this one. */
export function heading(title, actions = [], back = null) {
  const way = back && h("a", { class: "back", href: back[1] }, icon("back"), back[0]);
  return h("div", { class: "heading" }, h("div", {}, way, h("h1", {}, title)), row(actions));
}

export const row = (...children) => h("div", { class: "row" }, children);
export const panel = (title, ...children) => h("section", { class: "card stack" }, h("h2", {}, title), children);

/** `pairs` are a term and its value. Those with no value are left out. */
export function facts(pairs, kind = "facts") {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    { class: kind },
    given.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );
}
