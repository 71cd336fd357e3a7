// The WebSocket, kept open. It carries events only: frames come with their pictures, and only while someone watches.

import { pause } from "../parts/timing.js";

const BEHIND_THE_LOG = 4410;
const RECONNECT_MS = 1000;
const BACKLOG = 200; // places in the log before its end, for the events from before the page was opened
const SILENCE_MS = 15000; // three missed heartbeats: the connection is dead, though nothing has said so

/** Calls `hear` with every message, and `lose` with every failure. After each `hello`, the recent events come again. */
export async function follow({ api, token, types, signal, hear, lose }) {
  let firstSeq = 1;
  const listen = (message) => {
    if (message.type === "hello") firstSeq = message.first_seq;
    hear(message);
  };
  while (!signal.aborted) {
    // This request also finds out if the token is no longer good.
    const page = await api.get("cameras", { limit: 1 }, signal).catch(() => null);
    const since = page && Math.max(page.as_of_seq - BACKLOG, Math.min(firstSeq - 1, page.as_of_seq));
    const code = page && (await connect(`v1/stream?since=${since}&type=${types}`, token, listen, signal));
    if (code === BEHIND_THE_LOG || signal.aborted) continue; // its hello has told where the log starts
    firstSeq = 1; // the service may come back with another log
    lose();
    await pause(RECONNECT_MS);
  }
}

/** Resolves when the connection is over, with its close code if it has one. */
function connect(path, token, listen, signal) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url);
  return new Promise((resolve) => {
    let watchdog = setTimeout(finish, SILENCE_MS);
    function finish(event) {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", finish);
      socket.onclose = socket.onmessage = null;
      socket.close();
      resolve(event?.code);
    }
    signal.addEventListener("abort", finish);
    socket.onopen = () => socket.send(JSON.stringify({ token }));
    socket.onclose = finish;
    socket.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(finish, SILENCE_MS);
      listen(JSON.parse(data));
    };
  });
}
