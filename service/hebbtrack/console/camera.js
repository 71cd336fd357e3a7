// One camera's card: its picture with the tracks drawn on, and its state.

import { colourOf, shortId } from "./labels.js";

const MAX_WIDTH_PX = 1600;
const LABEL_PX = 12;

export class CameraCard {
  element = document.querySelector("#camera").content.firstElementChild.cloneNode(true);
  #canvas = this.element.querySelector("canvas");
  #api;
  #id;
  #fetching = false;
  #inView = 0;

  constructor(api, id) {
    this.#api = api;
    this.#id = id;
  }

  describe(camera) {
    const state = camera.enabled ? camera.state : "disabled";
    const notices = { connecting: "Connecting…", offline: camera.error, disabled: "This camera is turned off." };
    const badge = this.element.querySelector(".badge");
    badge.textContent = badge.dataset.state = state;
    this.element.querySelector("h2").textContent = camera.name || camera.id;
    this.element.querySelector(".notice").textContent = notices[state] ?? "";
    this.element.querySelector(".figures").textContent =
      state === "online" ? `${this.#inView} in view · ${camera.fps.toFixed(1)} fps` : "";
  }

  /** A frame on the stream is only the cue. The preview brings the tracks of its own picture, so they never lag. */
  async refresh(frame) {
    this.#inView = frame.tracks.length;
    if (this.#fetching || !this.#isOnScreen()) return;
    this.#fetching = true;
    try {
      const width = Math.min(Math.round(this.#canvas.clientWidth * devicePixelRatio), MAX_WIDTH_PX);
      const preview = await this.#api.get(`cameras/${this.#id}/preview?width=${width}`);
      if (!preview) return;
      const bytes = Uint8Array.from(atob(preview.jpeg), (letter) => letter.charCodeAt(0));
      const picture = await createImageBitmap(new Blob([bytes]));
      this.#draw(picture, preview.frame.tracks, width);
      picture.close();
    } finally {
      this.#fetching = false;
    }
  }

  #isOnScreen() {
    const { top, bottom, width } = this.#canvas.getBoundingClientRect();
    return !document.hidden && width > 0 && bottom > 0 && top < innerHeight;
  }

  #draw(picture, tracks, width) {
    const canvas = this.#canvas;
    const height = Math.round((width * picture.height) / picture.width);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.drawImage(picture, 0, 0, width, height);
    const unit = Math.max(width / canvas.clientWidth, height / canvas.clientHeight); // canvas pixels to a CSS pixel
    for (const track of tracks) drawTrack(context, track, unit);
    canvas.ariaLabel = `Live picture with ${tracks.length} tracks: ${tracks.map(({ id }) => shortId(id)).join(", ")}`;
  }
}

function drawTrack(context, { id, state, box }, unit) {
  const { width, height } = context.canvas;
  const [x, y] = [box.x * width, box.y * height];
  context.strokeStyle = context.fillStyle = colourOf(id);
  context.lineWidth = 2 * unit;
  context.setLineDash(state === "occluded" ? [5 * unit, 4 * unit] : []);
  context.beginPath();
  context.roundRect(x, y, box.width * width, box.height * height, 3 * unit);
  context.stroke();

  const text = state === "stopped" ? `${shortId(id)} stopped` : shortId(id);
  context.font = `600 ${LABEL_PX * unit}px ui-monospace, Menlo, Consolas, monospace`;
  const [tagWidth, tagHeight] = [context.measureText(text).width + 8 * unit, (LABEL_PX + 5) * unit];
  const left = Math.min(Math.max(x - unit, 0), width - tagWidth);
  const top = Math.max(y - tagHeight - 2 * unit, 0);
  context.beginPath();
  context.roundRect(left, top, tagWidth, tagHeight, 3 * unit);
  context.fill();
  context.fillStyle = "#10151a";
  context.fillText(text, left + 4 * unit, top + (LABEL_PX + 0.5) * unit);
}
