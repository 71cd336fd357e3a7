// Today's counts for one camera's lines and zones. They are asked for again after an event, never added up here, so
// they are always those of the Counts view.

import { midnight, TIME_ZONE } from "../parts/period.js";
import { pause, whileShown } from "../parts/timing.js";

const CHECK_MS = 500;
const SETTLING_MS = 2500; // the path behind an event is stored about a second after it
const FRESH_MS = 20_000; // in case a busy service stored one later than that
const REST_RATIO = 4; // a service that is slow to answer is asked less often
const MAX_REST_MS = 5000;

export class Tally {
  #items = [];
  #question = null;
  #staleUntil = 0;
  #askedAt = 0;

  /** It asks only while `isWatched()`, and calls `onchange` with each answer. */
  constructor({ session, signal }, id, isWatched, onchange) {
    const spoil = () => (this.#staleUntil = performance.now() + SETTLING_MS);
    session.on(
      "event",
      ({ camera, line, zone, type }) => camera === id && (line || zone || type === "identity.deleted") && spoil(),
      signal,
    );
    session.on("events", spoil, signal);
    whileShown(CHECK_MS, signal, async () => {
      const { lines = [], zones = [] } = session.cameras.get(id) ?? {};
      const query = {
        camera: id,
        after: midnight().toJSON(),
        before: midnight(1).toJSON(),
        bucket: "total",
        tz: TIME_ZONE,
      };
      const question = JSON.stringify([query, lines, zones]);
      const askedAt = performance.now();
      const isFresh = question === this.#question && this.#askedAt > Math.max(this.#staleUntil, askedAt - FRESH_MS);
      // A camera that is added again under this id must not show the counts of the one that was removed.
      if (lines.length + zones.length === 0) [this.#items, this.#question] = [[], null];
      if (isFresh || !isWatched() || lines.length + zones.length === 0) return;
      this.#items = await session.api.all("counts", query, signal);
      [this.#question, this.#askedAt] = [question, askedAt];
      onchange();
      await pause(Math.min(REST_RATIO * (performance.now() - askedAt), MAX_REST_MS));
    });
  }

  /** Undefined until it is known. */
  of({ kind, name }) {
    return this.#items.find((item) => item[kind] === name);
  }
}
