// Signing in and out, and the frame around the views.

import { h } from "./parts/dom.js";
import { icon } from "./parts/icons.js";
import { Router, SECTIONS } from "./router.js";
import { Session } from "./service/session.js";

const TOKEN_KEY = "hebbtrack-token";
const THEME_KEY = "hebbtrack-theme";

const byId = (id) => document.getElementById(id);
const nav = document.querySelector("nav");

let session = null;

function showConnection(state) {
  byId("connection").textContent = byId("connection").dataset.state = state;
  byId("outage").hidden = state !== "reconnecting";
  document.body.dataset.connection = state;
}

function showFrame(signedIn) {
  byId("login").hidden = signedIn;
  nav.hidden = byId("connection").hidden = byId("sign-out").hidden = !signedIn;
  byId("read-only").hidden = true;
  showConnection("connecting");
}

async function signIn(token) {
  session?.end();
  sessionStorage.setItem(TOKEN_KEY, token);
  showFrame(true);
  const mine = (session = new Session(token));
  mine.on("connection", showConnection);
  mine.on("refused", () => signOut("That token was not accepted."));
  if (!(await mine.start())) return;
  byId("read-only").hidden = !mine.readOnly;
  new Router(mine, document.querySelector("main"), nav).show();
}

function signOut(refusal) {
  session?.end();
  sessionStorage.removeItem(TOKEN_KEY);
  showFrame(false);
  byId("refusal").textContent = refusal;
  byId("token").value = "";
  byId("token").focus();
}

/** The token of the printed link is taken out of the address bar, and so out of screenshots and the history. */
function linkedToken() {
  const token = location.hash.startsWith("#token=") ? new URLSearchParams(location.hash.slice(1)).get("token") : null;
  if (token !== null) history.replaceState(null, "", location.pathname);
  return token;
}

function start(token) {
  if (!token) signOut("");
  else if (/^[!-~]+$/.test(token)) signIn(token);
  else signOut("That token was not accepted."); // no header could carry it
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme === system ? "" : theme;
  localStorage.setItem(THEME_KEY, root.dataset.theme);
}

document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
nav.append(...Object.entries(SECTIONS).map(([name, title]) => h("a", { href: `#/${name}` }, icon(name), title)));
byId("theme").append(icon("theme"));
byId("theme").addEventListener("click", switchTheme);
byId("sign-out").append(icon("leave"));
byId("sign-out").addEventListener("click", () => signOut(""));
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  start(byId("token").value.trim());
});
addEventListener("hashchange", () => {
  const token = linkedToken();
  if (token) start(token);
});
start(linkedToken() ?? sessionStorage.getItem(TOKEN_KEY));
