// A bar chart of counts over time, with the same figures as a table.

import { h, percent } from "./dom.js";

const MAX_TICKS = 6;
const TIME = { hour: "numeric", minute: "2-digit" };
const DAY = { month: "short", day: "numeric" };
/** How a bucket is named on the axis, and in full. */
const FORMATS = {
  minute: [TIME, TIME],
  "15min": [TIME, { ...DAY, ...TIME }],
  hour: [{ hour: "numeric" }, { ...DAY, ...TIME }],
  day: [DAY, { weekday: "short", ...DAY }],
  week: [DAY, { ...DAY, year: "numeric" }],
  month: [{ month: "short" }, { month: "long", year: "numeric" }],
};

/** A round number, no less than `most`, whose half is whole. */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most / 2, 1)));
  return 2 * unit * Math.max(Math.ceil(most / 2 / unit), 1);
}

/** `series` are pairs of a key in the items and its label. `name` says what is counted. */
export function chart(name, items, bucket, series) {
  const [short, long] = FORMATS[bucket].map((format) => new Intl.DateTimeFormat([], format));
  const top = ceiling(Math.max(...items.flatMap((item) => series.map(([key]) => item[key]))));
  const every = Math.ceil(items.length / MAX_TICKS);
  const phase = bucket === "minute" ? new Date(items[0].start).getMinutes() : 0; // so that ticks fall on round times
  const tick = (index) => (index + phase) / every;
  const summary = (item) =>
    `${long.format(new Date(item.start))} · ${series.map(([key, label]) => `${item[key]} ${label}`).join(" · ")}`;
  const reading = h("p", { class: "reading" });
  const columns = items.map((item, index) =>
    h(
      "div",
      { class: "column", "data-reading": summary(item) },
      series.map(([key]) => h("i", { class: key, style: { height: percent(item[key] / top) } })),
      Number.isInteger(tick(index)) &&
        h("span", { class: tick(index) % 2 ? "minor" : null }, short.format(new Date(item.start))),
    ),
  );
  const onpointerover = ({ target }) => (reading.textContent = target.closest(".column")?.dataset.reading ?? "");
  const onpointerleave = ({ pointerType }) => pointerType === "mouse" && (reading.textContent = "");
  const scale = h(
    "div",
    { class: "scale" },
    [top, top / 2, 0].map((value) => h("span", {}, value.toLocaleString())),
  );
  const bars = h("div", { class: "bars", onpointerover, onpointerleave }, columns);
  return h(
    "div",
    {},
    reading,
    h("div", { class: "chart", role: "img", "aria-label": `Chart of ${name}` }, scale, bars),
    table(items, series, long),
  );
}

function table(items, series, format) {
  const head = h(
    "tr",
    {},
    h("th", {}, "From"),
    series.map(([, label]) => h("th", {}, label)),
  );
  const rows = items.map((item) =>
    h(
      "tr",
      {},
      h("td", {}, format.format(new Date(item.start))),
      series.map(([key]) => h("td", {}, item[key].toLocaleString())),
    ),
  );
  const scrolling = h(
    "div",
    { class: "scrolling", tabindex: 0 },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
  );
  return h("details", {}, h("summary", {}, "Show as a table"), scrolling);
}
