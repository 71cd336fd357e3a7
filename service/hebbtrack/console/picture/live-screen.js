// A screen that shows previews for as long as someone can see it. Each brings the tracks of its own picture.

import { ignoreRefusal, pause } from "../parts/timing.js";
import { cause, plural } from "../parts/words.js";
import { paintBox, Trails } from "./painting.js";
import { decodeJpeg, Screen } from "./screen.js";

const MAX_FPS = 15; // smooth to the eye
const PAGE_FPS = 40; // shared by all the screens in sight, as each picture costs a camera's host a JPEG
const MIN_WIDTH_PX = 16; // the least that the service takes

export const stateOf = (camera) => (camera.enabled ? camera.state : "off");

function noticeOf(camera) {
  const offline = `${cause(camera.error ?? "the camera is offline")} It reconnects by itself.`;
  return { online: "", connecting: "Connecting…", offline, off: "This camera is turned off." }[stateOf(camera)];
}

export class LiveScreen extends Screen {
  foreground = false;
  /** Called with the frame of each picture that is shown. */
  onframe = () => {};
  #session;
  #id;
  #signal;
  #inSight = false;
  #trails = new Trails();

  constructor({ session, signal }, id) {
    super("Live picture", signal);
    [this.#session, this.#id, this.#signal] = [session, id, signal];
    const sight = new IntersectionObserver((entries) => {
      this.#inSight = entries.at(-1).isIntersecting;
      this.#wake();
    });
    sight.observe(this.element);
    signal.addEventListener("abort", () => sight.disconnect());
    document.addEventListener("visibilitychange", () => this.#wake(), { signal });
    session.on("cameras", () => this.#wake(), signal);
    this.#wake();
  }

  get isWatched() {
    return this.#inSight && !document.hidden && !this.#signal.aborted;
  }

  get #camera() {
    return this.#session.cameras.get(this.#id);
  }

  async #wake() {
    this.notice = this.#camera ? noticeOf(this.#camera) : "This camera has been removed.";
    const { watchers } = this.#session;
    if (watchers.has(this)) return;
    watchers.add(this);
    try {
      while (this.isWatched && this.#camera?.state === "online" && this.widthPx >= MIN_WIDTH_PX) {
        const fps = Math.min(Math.max(this.#camera.fps, 1), MAX_FPS, PAGE_FPS / watchers.size);
        await Promise.all([this.#refresh(), pause(1000 / fps)]);
      }
    } catch (error) {
      ignoreRefusal(error); // the next news of the cameras wakes it again
    } finally {
      watchers.delete(this);
    }
  }

  async #refresh() {
    const query = { width: this.widthPx, foreground: this.foreground || null };
    const { frame, jpeg } = await this.#session.api.get(`cameras/${this.#id}/preview`, query);
    const picture = await decodeJpeg(jpeg);
    this.#trails.follow(frame);
    this.show(picture, (context, unit) => {
      this.#trails.paint(context, unit);
      for (const track of frame.tracks) paintBox(context, unit, track);
    });
    const shown = query.foreground ? "foreground" : "picture";
    this.canvas.ariaLabel = `Live ${shown} with ${plural(frame.tracks.length, "track")}`;
    this.onframe(frame);
  }
}
