// Trying a camera before it is saved.

import { button } from "../parts/controls.js";
import { h, setChildren } from "../parts/dom.js";
import { note } from "../parts/notices.js";
import { cause } from "../parts/words.js";
import { decodeJpeg, Screen } from "../picture/screen.js";
import { adviceOn } from "./health.js";

const LARGE_PX = 1280; // tracking works on a far smaller picture, so more only costs decoding

/** `request()` gives the body for the test, or false if it cannot be made yet. */
export function connectionTest({ session, signal }, request) {
  const result = h("div", { class: "stack", role: "status", "aria-label": "Connection test" });
  let testing = new AbortController();

  function forget() {
    testing.abort();
    testing = new AbortController();
    setChildren(result);
  }

  async function success({ codec, width, height, fps, jpeg }) {
    const screen = new Screen("What the camera sees", signal);
    screen.show(await decodeJpeg(jpeg));
    const rate = fps ? `, ${Math.round(fps)} frames a second` : "";
    const advice = width > LARGE_PX ? " Its substream, if it has one, would track as well for less work." : "";
    return [note([h("b", {}, "It works. "), `${width}×${height}, ${codec}${rate}.${advice}`], "good"), screen.stage];
  }

  const failure = (text) => note([h("b", {}, "It does not work. "), text], "bad");

  async function run() {
    const body = request();
    if (!body) return;
    forget();
    const current = AbortSignal.any([signal, testing.signal]);
    setChildren(result, note("Calling the camera. This takes a few seconds…"));
    const content = await session.api.send("POST", "probe", body, current).then(
      (found) => (found.ok ? success(found) : failure(`${cause(found.error)} ${adviceOn(found.error)}`)),
      ({ message }) => note(message, "bad"),
    );
    if (current.aborted) return;
    setChildren(result, content);
    result.scrollIntoView({ block: "nearest" });
  }

  return { button: button("Test connection", run), result, forget };
}
