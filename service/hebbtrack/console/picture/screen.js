// A camera's picture, at the size that the page gives it, with room for a notice and for shapes over it.

import { h } from "../parts/dom.js";
import { ignoreRefusal } from "../parts/timing.js";

const MAX_WIDTH_PX = 1600;
const STILL_WIDTH_PX = 1280;

export function decodeJpeg(base64) {
  return createImageBitmap(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
}

/** The camera's view as it is now, or null if it has none. */
export async function stillOf({ session, signal }, id) {
  if (session.cameras.get(id)?.state !== "online") return null;
  const path = `cameras/${id}/snapshot.jpg`;
  return (
    (await session.api.blob(path, { width: STILL_WIDTH_PX }, signal).then(createImageBitmap, ignoreRefusal)) ?? null
  );
}

export class Screen {
  canvas = h("canvas", { role: "img" });
  #notice = h("p", { class: "notice" });
  element = h("div", { class: "screen" }, this.canvas, this.#notice);
  /** What the page holds: the screen, centred between dark bars. */
  stage = h("div", { class: "stage" }, this.element);
  #picture = null;
  #paint = () => {};

  constructor(label, signal) {
    this.canvas.ariaLabel = label;
    const resizing = new ResizeObserver(() => this.repaint());
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  get widthPx() {
    return Math.min(Math.round(this.element.clientWidth * devicePixelRatio), MAX_WIDTH_PX);
  }

  set notice(text) {
    if (this.#notice.textContent !== text) this.#notice.textContent = text;
  }

  /** `paint(context, unit)` draws over the picture, which may be null. */
  show(picture, paint = () => {}) {
    this.#picture?.close();
    [this.#picture, this.#paint] = [picture, paint];
    // A preview's height is rounded, so its exact shape would make the screen tremble.
    const [aspect, shown] = [
      picture && picture.width / picture.height,
      this.element.style.getPropertyValue("--aspect"),
    ];
    if (aspect && Math.abs(shown / aspect - 1) > 0.01) this.element.style.setProperty("--aspect", aspect);
    this.repaint();
  }

  repaint() {
    const { canvas, widthPx: width } = this;
    if (!width) return;
    const unit = width / this.element.clientWidth;
    const height = Math.round(this.element.clientHeight * unit);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    if (this.#picture) context.drawImage(this.#picture, 0, 0, width, height);
    else context.clearRect(0, 0, width, height);
    this.#paint(context, unit);
  }
}
