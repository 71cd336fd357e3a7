// Searching the stored tracks.

import { button, field, heading, row, select } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { exportButton } from "../parts/exporting.js";
import { filtered, labelField } from "../parts/filters.js";
import { emptyState } from "../parts/notices.js";
import { periodFields, spanOf } from "../parts/period.js";
import { countersOf } from "../picture/shapes.js";
import { gallery, identityCard, trackCard } from "./visits.js";

const PAGE = 48;
const DURATIONS = [
  ["", "Any"],
  ["5", "5 s or more"],
  ["30", "30 s or more"],
  ["120", "2 min or more"],
  ["600", "10 min or more"],
];
const SHOWN = [
  ["", "Every track"],
  ["present", "In view now"],
  ["returned", "People who came back"],
];

/** A place is a camera, or one of its lines or zones, as `CAMERA/KIND/NAME`. */
function places(session) {
  const within = (camera) =>
    countersOf(camera).map(({ kind, name }) => [
      `${camera.id}/${kind}/${name}`,
      `\u2003${kind === "line" ? "Crossed" : "Entered"} ${name}`,
    ]);
  return [
    ["", "All cameras"],
    ...[...session.cameras.values()].flatMap((camera) => [[camera.id, session.nameOf(camera.id)], ...within(camera)]),
  ];
}

function filterOf(values) {
  const [camera, kind, ...name] = values.place.split("/");
  const state = values.show === "present" ? "moving,stopped,occluded" : null;
  return {
    camera,
    state,
    label: values.label.trim(),
    min_duration: values.min_duration,
    ...spanOf(values),
    ...(kind && { [kind]: name.join("/") }),
  };
}

export function tracksView(page) {
  const { session, query, reload } = page;
  const { api } = session;

  async function search(values, signal) {
    const filter = filterOf(values);
    const ofPeople = values.show === "returned";
    const [path, card, extra] = ofPeople ? ["identities", identityCard, { min_visits: 2 }] : ["tracks", trackCard, {}];
    const cards = gallery([]);
    const more = button("Show more", async () => (await extend())[0]?.firstChild.focus());
    let cursor = null;
    async function extend() {
      const found = await api.get(path, { ...filter, ...extra, limit: PAGE, cursor }, signal);
      const added = found.items.map((item) => card(session, item));
      cards.append(...added);
      cursor = found.next_cursor;
      more.hidden = cursor === null;
      return added;
    }
    if ((await extend()).length === 0) {
      return Object.values(filter).some(Boolean) || ofPeople
        ? emptyState("Nothing matches", "Try a longer period, or fewer filters.")
        : emptyState("No tracks yet", "Everyone who passes a camera gets a track, and will appear here.");
    }
    const exports = ["csv", "jsonl"].map((format) =>
      exportButton(api, "tracks", format, () => ({ ...filter, what: "tracks" })),
    );
    return [
      cards,
      h(
        "div",
        { class: "row apart" },
        row(more),
        !ofPeople && row(h("span", { class: "quiet" }, "Export all that match"), exports),
      ),
    ];
  }

  const choice = (label, name, choices) => field(label, select(choices, query.get(name), { name }));
  const fields = [
    choice("Where", "place", places(session)),
    periodFields(query, "any"),
    choice("Duration", "min_duration", DURATIONS),
    labelField(query),
    choice("Show", "show", SHOWN),
  ];
  return [heading("Tracks", button("Refresh", reload)), ...filtered(page, fields, search)];
}
