// Telling and asking.

import { h } from "./dom.js";

const TOAST_MS = { good: 3500, bad: 8000 };

export function toast(text, kind = "good") {
  const element = h("p", { class: `toast ${kind}` }, text);
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS[kind]);
}

export const note = (text, kind = "") => h("p", { class: `note ${kind}` }, text);

/** Hidden until it is given text. */
export const complaint = () => h("p", { class: "note bad", role: "alert" });

export function emptyState(title, text, action = null) {
  return h("div", { class: "card empty" }, h("h2", {}, title), h("p", {}, text), action);
}

/** For what cannot be undone, so the focus starts on Cancel. */
export function confirmed(question, consequence, verb) {
  const buttons = [
    h("button", { autofocus: true }, "Cancel"),
    h("button", { class: "danger primary", value: "yes" }, verb),
  ];
  const content = [h("h2", {}, question), h("p", {}, consequence), h("div", { class: "row end" }, buttons)];
  const dialog = h("dialog", { class: "card", "aria-label": question }, h("div", { class: "stack" }, content));
  for (const choice of buttons) choice.addEventListener("click", () => dialog.close(choice.value));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
