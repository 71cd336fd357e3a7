// Logging in, and keeping the page in line with the service.

import { Api } from "./api.js";
import { CameraCard } from "./camera.js";
import { addEvent } from "./events.js";

const TOKEN_KEY = "hebbtrack-token";
const POLL_MS = 1000;

const byId = (id) => document.getElementById(id);

class Session {
  #api;
  #cards = new Map();
  #names = new Map();
  #ended = false;

  constructor(token) {
    this.#api = new Api(token);
    this.#api.addEventListener("message", ({ detail }) => this.#hear(detail));
    this.#api.addEventListener("lost", () => showConnection("reconnecting"));
    this.#api.addEventListener("refused", () => askForToken("That token was not accepted."));
    this.#poll().then(() => this.#api.follow());
  }

  end() {
    this.#ended = true;
    this.#api.close();
    byId("cameras").replaceChildren();
  }

  #hear(message) {
    if (message.type === "hello") {
      byId("events").replaceChildren();
      byId("live").hidden = false;
      showConnection("live");
    } else if (message.type === "frame") {
      this.#cards.get(message.camera)?.refresh(message);
    } else if (message.seq && message.type !== "redacted") {
      addEvent(byId("events"), message, this.#names.get(message.camera) ?? message.camera);
    }
  }

  async #poll() {
    const page = await this.#api.get("cameras?limit=1000");
    if (this.#ended) return;
    if (page) this.#showCameras(page.items);
    setTimeout(() => this.#poll(), POLL_MS);
  }

  #showCameras(cameras) {
    const ids = cameras.map(({ id }) => id);
    if (ids.join() !== [...this.#cards.keys()].join()) {
      this.#cards = new Map(ids.map((id) => [id, this.#cards.get(id) ?? new CameraCard(this.#api, id)]));
      byId("cameras").replaceChildren(...[...this.#cards.values()].map(({ element }) => element));
    }
    this.#names = new Map(cameras.map(({ id, name }) => [id, name || id]));
    for (const camera of cameras) this.#cards.get(camera.id).describe(camera);
    byId("no-cameras").hidden = cameras.length > 0;
  }
}

let session = null;

function showConnection(state) {
  const badge = byId("connection");
  badge.textContent = badge.dataset.state = state;
  badge.hidden = false;
}

function logIn(token) {
  session?.end();
  sessionStorage.setItem(TOKEN_KEY, token);
  byId("login").hidden = true;
  showConnection("connecting");
  session = new Session(token);
}

function askForToken(refusal) {
  session?.end();
  sessionStorage.removeItem(TOKEN_KEY);
  byId("live").hidden = byId("connection").hidden = true;
  byId("login").hidden = false;
  byId("refusal").textContent = refusal;
  byId("token").value = "";
  byId("token").focus();
}

function start() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) history.replaceState(null, "", location.pathname); // out of the address bar, and so out of screenshots
  const token = linked ?? sessionStorage.getItem(TOKEN_KEY);
  if (token) logIn(token);
  else askForToken("");
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  logIn(byId("token").value.trim());
});
addEventListener("hashchange", start);
start();
