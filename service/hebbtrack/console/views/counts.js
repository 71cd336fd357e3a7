// A camera's counts over time, and its heat map.

import { chart } from "../parts/chart.js";
import { button, facts, field, heading, linkButton, select } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { exportButton } from "../parts/exporting.js";
import { filtered, labelField } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { emptyState } from "../parts/notices.js";
import { bucketFor, periodFields, spanOf, TIME_ZONE } from "../parts/period.js";
import { directionName, duration } from "../parts/words.js";
import { countersOf } from "../picture/shapes.js";
import { queryOf } from "../service/api.js";
import { noCameras } from "./cameras.js";
import { heatMap } from "./heat-map.js";

const BUCKET_NAMES = {
  minute: "minute",
  "15min": "15 minutes",
  hour: "hour",
  day: "day",
  week: "week",
  month: "month",
};

function zoneFigures(zone, { entered, mean_dwell_s, max_dwell_s, peak_occupancy, loitering, mean_speed }) {
  return [
    ["entered", entered.toLocaleString()],
    ["average stay", mean_dwell_s && duration(mean_dwell_s)],
    ["longest stay", max_dwell_s && duration(max_dwell_s)],
    ["most at once", peak_occupancy],
    ["loitered", zone.loitering && loitering.toLocaleString()],
    ["average speed", mean_speed && `${mean_speed.toFixed(1)} m/s`],
  ];
}

function counter(shape, items, total, bucket, tracksLink) {
  const isLine = shape.kind === "line";
  const series = isLine ? ["in", "out"].map((way) => [way, directionName(shape, way)]) : [["entered", "entered"]];
  const keyed = ([key, label]) => [h("span", { class: `key ${key}` }, label), total[key].toLocaleString()];
  const title = h("h2", { class: shape.kind }, icon(shape.kind), h("span", {}, shape.name));
  return h(
    "section",
    { class: "card stack" },
    h("div", { class: "row apart" }, title, h("a", { href: tracksLink }, "See the tracks")),
    facts(isLine ? series.map(keyed) : zoneFigures(shape, total), "figures"),
    chart(shape.name, items, bucket, series),
  );
}

export function countsView(page) {
  const { session, query, reload } = page;
  if (session.cameras.size === 0) return [heading("Counts"), noCameras(session)];

  async function search({ camera, label, ...period }, signal) {
    const shapes = countersOf(session.camera(camera));
    const span = { camera, label: label.trim(), ...spanOf(period) };
    const question = { ...span, bucket: bucketFor(span), tz: TIME_ZONE };
    const ask = (bucket) => session.api.all("counts", { ...question, bucket }, signal);
    const [items, totals] = await Promise.all([ask(question.bucket), ask("total")]);
    const counters = shapes.flatMap((shape) => {
      const isIts = (item) => item[shape.kind] === shape.name;
      const link = `#/tracks${queryOf({ ...period, label, place: `${camera}/${shape.kind}/${shape.name}` })}`;
      return totals.some(isIts) ? counter(shape, items.filter(isIts), totals.find(isIts), question.bucket, link) : [];
    });
    const footer = h(
      "div",
      { class: "row apart" },
      h("small", {}, `A bar for each ${BUCKET_NAMES[question.bucket]}, in ${TIME_ZONE} time.`),
      exportButton(session.api, `counts-${camera}`, "csv", () => ({ ...question, what: "counts" }), "Export as CSV"),
    );
    const draw =
      !session.readOnly && linkButton("Draw a line or zone", `#/draw/${camera}`, { symbol: "draw", class: "primary" });
    const invitation = emptyState(
      "Nothing is being counted",
      "A line or zone drawn now also counts everyone who has passed before.",
      draw,
    );
    return h(
      "div",
      { class: "halves" },
      h("div", { class: "stack" }, counters.length ? [counters, footer] : invitation),
      heatMap({ session, signal }, span),
    );
  }

  const cameras = [...session.cameras.keys()].map((id) => [id, session.nameOf(id)]);
  const fields = [
    field("Camera", select(cameras, query.get("camera"), { name: "camera" })),
    periodFields(query, "today"),
    labelField(query),
  ];
  return [heading("Counts", button("Refresh", reload)), ...filtered(page, fields, search)];
}
