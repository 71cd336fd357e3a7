// Shows the view that the address names: `#/VIEW/ID?QUERY`.

import { editorView } from "./editor/view.js";
import { button, linkButton } from "./parts/controls.js";
import { confirmed, emptyState } from "./parts/notices.js";
import { cameraView, newCameraView } from "./views/camera.js";
import { camerasView } from "./views/cameras.js";
import { countsView } from "./views/counts.js";
import { identityView } from "./views/identity.js";
import { liveView } from "./views/live.js";
import { trackView } from "./views/track.js";
import { tracksView } from "./views/tracks.js";

export const SECTIONS = { live: "Live", counts: "Counts", tracks: "Tracks", cameras: "Cameras" };

/** Each view, and the section that it belongs to. A view takes a `page` and gives its elements. */
const VIEWS = new Map([
  ["live", [liveView, "live"]],
  ["counts", [countsView, "counts"]],
  ["tracks", [tracksView, "tracks"]],
  ["track", [trackView, "tracks"]],
  ["identity", [identityView, "tracks"]],
  ["cameras", [camerasView, "cameras"]],
  ["add", [newCameraView, "cameras"]],
  ["camera", [cameraView, "cameras"]],
  ["draw", [editorView, "cameras"]],
]);

export class Router {
  #session;
  #main;
  #nav;
  #page = null;
  #leaving = new AbortController();

  constructor(session, main, nav) {
    this.#session = session;
    this.#main = main;
    this.#nav = nav;
    const { signal } = session;
    addEventListener("hashchange", (event) => this.#navigate(event), { signal });
    addEventListener("beforeunload", (event) => this.#page.isUnsaved() && event.preventDefault(), { signal });
    signal.addEventListener("abort", () => {
      this.#leaving.abort();
      main.replaceChildren();
    });
  }

  async show() {
    this.#leaving.abort();
    const { signal } = (this.#leaving = new AbortController());
    const [path, query] = location.hash.slice(2).split("?");
    const [name, id] = path.split("/");
    const [view, section] = VIEWS.get(name) ?? VIEWS.get("live");
    const page = (this.#page = {
      session: this.#session,
      id,
      query: new URLSearchParams(query),
      signal, // aborted when the view is left, which ends its requests and previews
      reload: () => this.show(),
      isUnsaved: () => false,
    });
    for (const link of this.#nav.children) link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
    this.#main.ariaBusy = "true";
    let content;
    try {
      content = await view(page);
    } catch (error) {
      content = [this.#failure(error, page)];
    }
    if (signal.aborted) return;
    this.#main.ariaBusy = null;
    this.#main.replaceChildren(...content.filter(Boolean));
    document.title = `${this.#main.querySelector("h1")?.textContent ?? SECTIONS[section]} · hebbtrack`;
  }

  async #navigate({ oldURL, newURL }) {
    if (this.#page.isUnsaved()) {
      history.replaceState(null, "", oldURL);
      if (!(await confirmed("Leave without saving?", "Your changes will be lost.", "Discard changes"))) return;
      history.pushState(null, "", newURL);
    }
    await this.show();
    scrollTo(0, 0);
    this.#main.focus({ preventScroll: true });
  }

  #failure(error, { signal, reload }) {
    if (error.status === undefined && !signal.aborted) reportError(error); // a fault of this page, not a refusal
    if (error.status === 404) {
      const text = `${error.message} It may have been removed or erased.`;
      return emptyState("Not found", text, linkButton("Back to the live view", "#/live"));
    }
    this.#session.on("connection", (state) => state === "live" && reload(), signal);
    return emptyState("This cannot be shown now", error.message, button("Try again", reload));
  }
}
