// What the console knows of the service while someone is signed in.

import { EVENT_TYPES } from "../parts/event-words.js";
import { pause, whileShown } from "../parts/timing.js";
import { Api, ApiError } from "./api.js";
import { follow } from "./stream.js";

const POLL_MS = 1000;
const KEPT_EVENTS = 60;

/** Tells of `connection`, `refused`, `cameras`, `event`, `events` (the recent ones were replaced) and `erased`. */
export class Session {
  api;
  readOnly = false;
  cameras = new Map();
  /** Oldest first. */
  events = [];
  /** The screens that are fetching previews now. */
  watchers = new Set();
  #token;
  #ending = new AbortController();
  #news = new EventTarget();
  #replayEnd = 0;
  #changes = 0;

  constructor(token) {
    this.#token = token;
    this.api = new Api(token, () => this.#tell("refused"));
  }

  get signal() {
    return this.#ending.signal;
  }

  on(type, listener, signal = this.signal) {
    this.#news.addEventListener(type, ({ detail }) => listener(detail), { signal });
  }

  /** Waits for the service, however long that takes. False if the session has ended meanwhile. */
  async start() {
    const { api, signal } = this;
    const lose = () => this.#tell("connection", "reconnecting");
    while (!signal.aborted) {
      try {
        this.readOnly = (await api.get("token", {}, signal)).read_only;
        await this.#readCameras();
        break;
      } catch {
        lose();
        await pause(POLL_MS);
      }
    }
    follow({ api, token: this.#token, types: EVENT_TYPES, signal, hear: (message) => this.#hear(message), lose });
    whileShown(POLL_MS, signal, () => this.#readCameras());
    return !signal.aborted;
  }

  end() {
    this.#ending.abort();
  }

  camera(id) {
    if (!this.cameras.has(id)) throw new ApiError(404, "there is no camera with this id");
    return this.cameras.get(id);
  }

  /** History outlives a camera, so this one may be gone. */
  nameOf(id) {
    return this.cameras.get(id)?.name || id;
  }

  async addCamera(settings) {
    this.#changed(settings.id, await this.api.send("POST", "cameras", settings));
  }

  async changeCamera(id, change) {
    this.#changed(id, await this.api.send("PATCH", `cameras/${id}`, change));
  }

  async removeCamera(id) {
    this.#changed(id, await this.api.send("DELETE", `cameras/${id}`));
  }

  #changed(id, camera) {
    this.#changes++;
    if (camera) this.cameras.set(id, camera);
    else this.cameras.delete(id);
  }

  async #readCameras() {
    const changes = this.#changes;
    const cameras = await this.api.all("cameras", {}, this.signal);
    if (changes !== this.#changes) return; // this list may be from before the change
    this.cameras = new Map(cameras.map((camera) => [camera.id, camera]));
    this.#tell("cameras");
  }

  #hear(message) {
    if (message.type === "hello") {
      this.#replayEnd = message.last_seq;
      this.#replaceEvents([]);
      this.#tell("connection", "live");
    } else if (message.seq) {
      if (message.type === "identity.deleted" && message.seq > this.#replayEnd) {
        // An earlier event may name the person by an alias, so none of that camera's is kept.
        this.#replaceEvents(this.events.filter(({ camera }) => camera !== message.camera));
        this.#tell("erased");
      }
      this.events = [...this.events.slice(1 - KEPT_EVENTS), message];
      this.#tell("event", message);
    }
  }

  #replaceEvents(events) {
    this.events = events;
    this.#tell("events");
  }

  #tell(type, detail) {
    this.#news.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
