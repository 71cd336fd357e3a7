// The editor's page: its tools, its guidance, and saving.

import { button, heading, linkButton, row } from "../parts/controls.js";
import { h, updateChildren } from "../parts/dom.js";
import { complaint, emptyState, note, toast } from "../parts/notices.js";
import { LiveScreen } from "../picture/live-screen.js";
import { Drawing, isPolygon } from "./drawing.js";
import { refusalIn, slipIn } from "./faults.js";
import { ShapeList } from "./list.js";
import { Surface } from "./surface.js";

const TOOLS = { line: "Add line", zone: "Add zone", mask: "Add mask", mark: "Add calibration point" };
const KEYS = {
  placing:
    "Keyboard: arrows move the cross (finely with Shift), Enter places a point, Backspace takes it back, Esc cancels.",
  editing: "Keyboard: Tab to the picture or a corner, then arrows move it (finely with Shift) and Delete removes it.",
};

function guidance({ draft, selected, canFinish }) {
  if (!draft && selected?.kind === "line")
    return "Drag the line or its ends. Name it and its two directions in the list, then save.";
  if (!draft && selected && isPolygon(selected))
    return "Drag the shape or its corners. A small dot adds a corner; dropping one on the next removes it.";
  if (!draft && selected)
    return "In the list, enter where this point is on the floor, from any origin that you choose.";
  if (!draft) return "Choose something to add, or select a shape to change it.";
  if (draft.kind === "mark") return "Pick a mark on the floor whose place you have measured.";
  if (draft.kind === "line")
    return draft.points.length ? "Now pick its other end." : "Pick one end of the line, on the floor.";
  return canFinish ? "Pick more corners, or the last one again to finish." : "Pick its corners, one after another.";
}

export function editorView(page) {
  const { session, id, signal } = page;
  const drawing = new Drawing(session.camera(id));
  const title = `Draw on ${session.nameOf(id)}`;
  const back = ["Live", `#/live/${id}`];
  if (session.readOnly) {
    const text = "You are signed in with the read-only token. Sign out, and in again with the full one, to draw.";
    return [
      heading(title, [], back),
      emptyState("This token cannot change anything", text, linkButton("Watch this camera", back[1])),
    ];
  }
  const screen = new LiveScreen(page, id);
  const surface = new Surface(screen, drawing, signal);
  const list = new ShapeList(drawing);
  const fault = complaint();
  const restart = note("Saving masks or a calibration restarts this camera, which ends the tracks now in view.");
  const [guide, keys] = [h("span", { id: "guide", "aria-live": "polite" }), h("small", { class: "keys" })];
  const toSurface = () => surface.element.focus({ preventScroll: true });
  const isChanged = () => Object.keys(drawing.change).length > 0;

  function complain({ shape, text }) {
    if (shape) drawing.select(shape);
    fault.textContent = text;
    fault.scrollIntoView({ block: "nearest" });
    list.focusSettings();
  }

  async function save() {
    if (drawing.canFinish) drawing.finish();
    const slip = slipIn(drawing.shapes);
    if (slip) return complain(slip);
    await session.changeCamera(id, drawing.change);
    page.isUnsaved = () => false;
    toast("Saved.");
    if (!signal.aborted) location.hash = back[1];
  }

  const tools = Object.entries(TOOLS).map(([kind, label]) => {
    const begin = () => {
      drawing.begin(kind);
      toSurface();
    };
    const lock = drawing.lockOn(kind);
    return [kind, button(label, begin, { symbol: kind, class: kind, disabled: Boolean(lock), title: lock })];
  });
  const finish = button("Finish", () => drawing.finish(), { class: "primary" });
  const cancel = button("Cancel", () => {
    drawing.select(null);
    toSurface();
  });
  const undo = button("Undo", () => drawing.undo(), { symbol: "undo" });
  const saver = button("Save", save, {
    class: "primary",
    onRefusal: ({ message }) => complain(refusalIn(drawing.shapes, message)),
  });

  function update() {
    const { draft, change } = drawing;
    for (const [kind, tool] of tools) tool.ariaPressed = String(draft?.kind === kind);
    updateChildren(guide, guidance(drawing)); // a screen reader would repeat it
    keys.textContent = draft ? KEYS.placing : KEYS.editing;
    fault.textContent = "";
    cancel.hidden = !draft;
    finish.hidden = !drawing.canFinish;
    undo.disabled = !drawing.canUndo;
    saver.disabled = !isChanged() && !drawing.canFinish;
    restart.hidden = !("masks" in change || "calibration" in change);
  }

  function onKey({ key, ctrlKey, metaKey, target }) {
    if (document.querySelector("dialog")) return;
    if (key === "Escape") drawing.select(null);
    else if (key === "z" && (ctrlKey || metaKey) && !target.matches("input")) drawing.undo();
    else if (key === "Enter" && target.matches("input")) saver.click();
  }

  drawing.addEventListener("change", update);
  // On a phone, a field's focus would raise the keyboard over the picture.
  drawing.addEventListener(
    "finished",
    () => (matchMedia("(hover: hover)").matches && list.focusSettings()) || toSurface(),
  );
  addEventListener("keydown", onKey, { signal });
  page.isUnsaved = isChanged;
  update();
  const bar = h(
    "div",
    { class: "toolbar" },
    tools.map(([, tool]) => tool),
  );
  const guideBar = h("div", { class: "guide" }, h("p", {}, guide, keys), row(cancel, finish));
  const board = h("div", { class: "card board" }, bar, screen.stage, guideBar);
  const side = h("div", { class: "stack" }, fault, restart, h("div", { class: "card" }, list.element));
  return [heading(title, [undo, saver], back), h("div", { class: "split" }, board, side)];
}
