// Choosing a span of time, in the browser's time zone.

import { ApiError } from "../service/api.js";
import { field, select } from "./controls.js";
import { h } from "./dom.js";

const HOUR_MS = 3_600_000;
/** Each serves spans of up to so many hours, which keeps a chart under about a hundred bars. */
const BUCKETS = [
  [1.5, "minute"],
  [12, "15min"],
  [73, "hour"],
  [24 * 93, "day"],
  [24 * 300, "week"],
  [Infinity, "month"],
];

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function midnight(daysAhead = 0) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + daysAhead);
}

function lastHour() {
  const end = new Date().setSeconds(60, 0);
  return [new Date(end - HOUR_MS), new Date(end)];
}

const monthStart = (ahead) => new Date(midnight().getFullYear(), midnight().getMonth() + ahead);

const PERIODS = new Map([
  ["any", ["Any time", () => []]],
  ["hour", ["Last hour", lastHour]],
  ["today", ["Today", () => [midnight(), midnight(1)]]],
  ["yesterday", ["Yesterday", () => [midnight(-1), midnight()]]],
  ["week", ["Last 7 days", () => [midnight(-6), midnight(1)]]],
  ["month", ["Last 30 days", () => [midnight(-29), midnight(1)]]],
  ["year", ["Last 12 months", () => [monthStart(-11), monthStart(1)]]],
  ["custom", ["From… to…", ({ from, to }) => [new Date(from), new Date(to)]]],
]);

const forInput = (date) => new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** The fields `period`, `from` and `to`. Any time is a choice only where it is the `usual` one. */
export function periodFields(query, usual) {
  const choices = [...PERIODS]
    .map(([name, [label]]) => [name, label])
    .filter(([name]) => name !== "any" || usual === name);
  const chosen = choices.some(([name]) => name === query.get("period")) ? query.get("period") : usual;
  const period = select(choices, chosen, { name: "period", onchange: reveal });
  const ends = [
    ["From", "from", 0],
    ["To", "to", 1],
  ].map(([label, name, day]) => {
    const value = query.get(name) ?? forInput(midnight(day));
    return field(label, h("input", { type: "datetime-local", name, value, required: true, max: "9999-01-01T00:00" }));
  });
  function reveal() {
    for (const end of ends) end.hidden = end.querySelector("input").disabled = period.value !== "custom";
  }
  reveal();
  return [field("Period", period), ...ends];
}

/** The API's `after` and `before`, for the values of those fields. */
export function spanOf(values) {
  const [after, before] = PERIODS.get(values.period)[1](values);
  if (after && !(after < before)) throw new ApiError(422, "the period must end after it starts");
  return { after: after?.toJSON(), before: before?.toJSON() };
}

export function bucketFor({ after, before }) {
  const hours = (new Date(before) - new Date(after)) / HOUR_MS;
  return BUCKETS.find(([most]) => !(hours > most))[1];
}
