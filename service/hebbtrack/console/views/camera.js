// Adding a camera; and one camera's settings, health and foreground.

import { button, field, heading, linkButton, panel } from "../parts/controls.js";
import { h, updateChildren } from "../parts/dom.js";
import { confirmed, toast } from "../parts/notices.js";
import { LiveScreen } from "../picture/live-screen.js";
import { Overlay } from "../picture/overlay.js";
import { shapesOf } from "../picture/shapes.js";
import { cameraForm } from "./camera-form.js";
import { health, stateBadge } from "./health.js";

const BACK = ["Cameras", "#/cameras"];
const MAX_STEM = 56; // leaves room for a number, in an id of 64
const FOREGROUND =
  "White is what differs from the empty scene. People should be white and all else black. " +
  "Put a mask over anything that keeps flickering.";

function idFor(name, taken) {
  const words = name
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const stem = words?.join("-").slice(0, MAX_STEM) ?? "camera";
  for (let number = 1; ; number++) {
    const id = number === 1 ? stem : `${stem}-${number}`;
    if (!taken.has(id)) return id;
  }
}

export function newCameraView(page) {
  const { session } = page;
  async function add(settings) {
    const id = settings.id ?? idFor(settings.name ?? "", session.cameras);
    await session.addCamera({ ...settings, id });
    toast("Camera added.");
    return `#/live/${id}`;
  }
  return [h("div", { class: "narrow" }, heading("Add a camera", [], BACK), cameraForm(page, null, add))];
}

export function cameraView(page) {
  const { session, id } = page;
  const camera = session.camera(id);
  async function save(change) {
    await session.changeCamera(id, change);
    toast("Saved.");
    return BACK[1];
  }
  async function remove() {
    const consequence = "Its lines and zones go with it. Its tracks and events are kept.";
    if (!(await confirmed(`Remove ${session.nameOf(id)}?`, consequence, "Remove camera"))) return;
    await session.removeCamera(id);
    toast("Camera removed.");
    page.isUnsaved = () => false;
    location.hash = BACK[1];
  }
  const actions = !session.readOnly && [
    linkButton("Draw", `#/draw/${id}`, { symbol: "draw" }),
    camera.read_only.length === 0 && button("Remove", remove, { symbol: "remove", class: "danger" }),
  ];
  return [
    heading(session.nameOf(id), actions, BACK),
    h("div", { class: "halves" }, diagnosis(page), cameraForm(page, camera, save)),
  ];
}

function diagnosis(page) {
  const { session, id, signal } = page;
  const screen = new LiveScreen(page, id);
  new Overlay(screen, signal).show(shapesOf(session.camera(id), ["mask"]));
  const toggle = h("input", { type: "checkbox", onchange: () => (screen.foreground = toggle.checked) });
  const state = h("div", { class: "stack" });
  const update = () => {
    const camera = session.cameras.get(id);
    updateChildren(state, camera && [stateBadge(camera), health(camera)]);
  };
  session.on("cameras", update, signal);
  update();
  const picture = h(
    "div",
    { class: "card" },
    screen.stage,
    h("div", { class: "padded" }, field("Show the foreground", toggle, FOREGROUND)),
  );
  return h("div", { class: "stack" }, picture, panel("Health", state));
}
