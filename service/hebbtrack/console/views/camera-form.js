// A camera's settings, for adding it or changing it.

import { busyWith, facts, field, row } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { complaint, note } from "../parts/notices.js";
import { connectionTest } from "./connection-test.js";

const LOGIN = ["url", "username", "password"];
const FIXED = "Set in the config file or on the command line, so change it there.";
const MASKED = "A secret in it is shown as ***. If you change the address, type the secret again.";
const EXAMPLES = [
  ["Hikvision, Annke", "rtsp://HOST/Streaming/Channels/102"],
  ["Dahua, Amcrest, Lorex", "rtsp://HOST/cam/realmonitor?channel=1&subtype=1"],
  ["Reolink", "rtsp://HOST/Preview_01_sub"],
  ["TP-Link Tapo, VIGI", "rtsp://HOST/stream2"],
  ["Axis", "rtsp://HOST/axis-media/media.amp"],
];

function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  const text = input.type === "password" ? input.value : input.value.trim();
  if (text === "") return null;
  return input.type === "number" ? Number(text) : text;
}

function examples() {
  const advice =
    "HOST is the camera's IP address. These are the usual paths of the smaller stream, which is the better one to use.";
  const paths = facts(
    EXAMPLES.map(([make, url]) => [make, h("code", {}, url)]),
    "examples",
  );
  return h(
    "details",
    {},
    h("summary", {}, "Examples by make"),
    h("div", { class: "stack" }, h("small", {}, advice), paths),
  );
}

/** `camera` is null for a new one. `save(settings)` gets the fields that were changed, and gives where to go next. */
export function cameraForm(page, camera, save) {
  const { session } = page;
  const inputs = new Map();

  function setting(name, label, attributes, hint = null) {
    const disabled = camera?.read_only.includes(name);
    const input = h("input", {
      name,
      value: camera?.[name],
      autocomplete: "off",
      spellcheck: "false",
      disabled,
      ...attributes,
    });
    inputs.set(name, { input, initial: valueOf(input) });
    return field(label, input, disabled ? FIXED : hint);
  }

  function changes(names = [...inputs.keys()]) {
    const changed = names.filter((name) => valueOf(inputs.get(name).input) !== inputs.get(name).initial);
    const values = Object.fromEntries(changed.map((name) => [name, valueOf(inputs.get(name).input)]));
    // The service drops the login when the host changes, but the user name is still there to see in its field.
    const { input: username } = inputs.get("username");
    if (values.url?.includes("@") === false && !username.disabled && valueOf(username))
      values.username = valueOf(username);
    if (values.labels) values.labels = values.labels.split(",").filter((label) => label.trim());
    if (values.username === null && !inputs.get("password").input.disabled) values.password ??= null;
    return values;
  }

  const verbatim = { autocapitalize: "none" };
  const password = {
    type: "password",
    autocomplete: "new-password",
    placeholder: camera?.has_password ? "Unchanged" : null,
  };
  const address = { ...verbatim, inputmode: "url", required: true, placeholder: "rtsp://192.168.1.20/stream2" };
  const isNetwork = !camera || /^(rtsp|http)s?:/.test(camera.url);
  const connection = [
    setting("name", "Name", { maxlength: 200, placeholder: "Front door" }),
    setting("url", "Address", address, camera?.url.includes("***") ? MASKED : "The camera's RTSP or MJPEG stream."),
    !inputs.get("url").input.disabled && examples(),
    h(
      "div",
      { class: "pair", hidden: !isNetwork },
      setting("username", "User name", verbatim),
      setting("password", "Password", password, camera?.has_password && "Type it again if you change the host."),
    ),
  ];
  const more = [
    !camera &&
      setting(
        "id",
        "Id",
        { ...verbatim, placeholder: "Made from the name" },
        "Names it in the API, and cannot be changed. History is kept by id.",
      ),
    setting(
      "max_fps",
      "Most frames a second",
      { type: "number", min: 0.1, step: "any", placeholder: "Every frame" },
      "Fewer frames cost less. 10 are plenty for people who walk.",
    ),
    setting(
      "remember_s",
      "Recognise people for (seconds)",
      { type: "number", min: 0, step: "any", placeholder: 600 },
      "Someone who comes back within this time keeps their identity.",
    ),
    setting(
      "labels",
      "Report only these labels",
      { ...verbatim, value: camera?.labels.join(", "), placeholder: "All" },
      "With commas between them, such as person, dog. The service needs a detector for this.",
    ),
    camera &&
      setting(
        "classifier",
        "Classifier",
        verbatim,
        "The learner that tells people apart. Leave it empty for the service's own.",
      ),
  ];
  const enabled =
    camera && setting("enabled", "Camera is on", { type: "checkbox", value: null, checked: camera.enabled });
  const isComplete = () => inputs.get("url").input.reportValidity();
  const test = connectionTest(page, () => isComplete() && { ...changes(LOGIN), camera: camera?.id });
  const submit = h("button", { class: "primary" }, camera ? "Save" : "Add camera");
  const fault = complaint();

  function onsubmit(event) {
    event.preventDefault();
    fault.textContent = "";
    const send = async () => {
      const next = await save(changes());
      page.isUnsaved = () => false;
      if (!page.signal.aborted) location.hash = next;
    };
    busyWith(submit, send, ({ message }) => (fault.textContent = message));
  }

  function oninput({ target }) {
    fault.textContent = "";
    if (LOGIN.includes(target.name)) test.forget();
  }

  page.isUnsaved = () => Object.keys(changes()).length > 0;
  const extra = h("details", {}, h("summary", {}, "More settings"), h("div", { class: "stack" }, more));
  const fields = [connection, enabled, extra, fault, row(isNetwork && test.button, submit), test.result];
  const form = h(
    "form",
    { class: "card stack", onsubmit, oninput },
    camera && h("h2", {}, "Settings"),
    session.readOnly && note("You are signed in with the read-only token, which cannot change anything."),
    h("fieldset", { class: "stack", disabled: session.readOnly }, fields),
  );
  form.addEventListener("invalid", ({ target }) => extra.contains(target) && (extra.open = true), { capture: true });
  return form;
}
