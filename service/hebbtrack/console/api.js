// The service, as the page sees it. Paths are relative, so that the page also works under a proxy's prefix.

const UNAUTHORIZED = 4401;
const BEHIND_THE_LOG = 4410;
const RECONNECT_MS = 1000;
const BACKLOG = 40; // events from before the page was opened
const SILENCE_MS = 15000; // three missed heartbeats: the connection is dead, though nothing has said so
const MAX_FPS = 15; // smooth to the eye, and each picture costs the camera's host a JPEG

export class Api extends EventTarget {
  #token;
  #socket = null;
  #watchdog = null;
  #closed = false;
  #hello = { first_seq: 1 };

  constructor(token) {
    super();
    this.#token = token;
  }

  /** The answer's JSON, or null if there is none to be had just now. */
  async get(path) {
    try {
      const response = await fetch(`v1/${path}`, { headers: { Authorization: `Bearer ${this.#token}` } });
      if (response.status === 401) this.#refused();
      return response.ok ? await response.json() : null;
    } catch {
      return null;
    }
  }

  /** Emits `message`, `lost` and `refused`. After each `hello`, the recent events come again. */
  async follow() {
    const page = await this.get("cameras?limit=1");
    if (this.#closed) return;
    if (!page) return this.#reconnect();
    const since = Math.max(page.as_of_seq - BACKLOG, this.#hello.first_seq - 1);
    const url = new URL(`v1/stream?since=${since}&max_fps=${MAX_FPS}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url));
    socket.onopen = () => socket.send(JSON.stringify({ token: this.#token }));
    socket.onclose = ({ code }) => {
      if (code === UNAUTHORIZED) this.#refused();
      else if (code === BEHIND_THE_LOG) this.#startOver(); // its hello has told where the log starts
      else this.#reconnect();
    };
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#watchdog);
      this.#watchdog = setTimeout(() => this.#reconnect(), SILENCE_MS);
      const message = JSON.parse(data);
      if (message.type === "hello") this.#hello = message;
      // The events on the page may be those of whoever has just been erased.
      if (message.type === "identity.deleted" && message.seq > this.#hello.last_seq) this.#startOver();
      else this.dispatchEvent(new CustomEvent("message", { detail: message }));
    };
  }

  close() {
    this.#closed = true;
    this.#hangUp();
  }

  #hangUp() {
    clearTimeout(this.#watchdog);
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #startOver() {
    this.#hangUp();
    this.follow();
  }

  #reconnect() {
    this.#hangUp();
    this.dispatchEvent(new Event("lost"));
    setTimeout(() => this.follow(), RECONNECT_MS);
  }

  #refused() {
    if (this.#closed) return;
    this.close();
    this.dispatchEvent(new Event("refused"));
  }
}
