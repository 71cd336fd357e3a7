// A camera's lines, zones, masks and calibration marks, in one form: a `kind`, its `points`, and its other settings.

/** For each kind: the camera's field that holds it, and how that is read and written. */
export const KINDS = {
  line: {
    field: "lines",
    read: (lines) =>
      lines.map(({ name, from, to, directions }) => ({
        name,
        points: [from, to],
        in: directions?.in ?? "",
        out: directions?.out ?? "",
      })),
    write: (shapes) =>
      shapes.map((shape) => {
        const named = ["in", "out"].map((key) => [key, shape[key].trim()]).filter(([, name]) => name);
        const [from, to] = shape.points;
        return { name: shape.name.trim(), from, to, directions: named.length ? Object.fromEntries(named) : undefined };
      }),
  },
  zone: {
    field: "zones",
    read: (zones) =>
      zones.map(({ name, polygon, loitering_s }) => ({ name, points: polygon, loitering: loitering_s ?? "" })),
    write: (shapes) =>
      shapes.map(({ name, points, loitering }) => ({
        name: name.trim(),
        polygon: points,
        loitering_s: loitering === "" ? undefined : Number(loitering),
      })),
  },
  mask: {
    field: "masks",
    read: (masks) => masks.map((points) => ({ points })),
    write: (shapes) => shapes.map(({ points }) => points),
  },
  mark: {
    field: "calibration",
    read: (calibration) => {
      const [width, height] = calibration?.image_size ?? [1, 1];
      const pairs = calibration?.points ?? [];
      return pairs.map(({ image, ground: [x, y] }) => ({ points: [[image[0] / width, image[1] / height]], x, y }));
    },
    write: (shapes) => {
      const points = shapes.map(({ points: [image], x, y }) => ({ image, ground: [Number(x), Number(y)] }));
      return points.length ? { points } : null;
    },
  },
};

export function shapesOf(camera, kinds = Object.keys(KINDS)) {
  const read = (kind) => KINDS[kind].read(camera[KINDS[kind].field]).map((shape) => ({ kind, ...shape }));
  return camera ? kinds.flatMap(read) : [];
}

export const countersOf = (camera) => shapesOf(camera, ["line", "zone"]);

/** Masks and marks have no name, so they go by their number. */
export function titleOf(shape, shapes) {
  const number = shapes.filter(({ kind }) => kind === shape.kind).indexOf(shape) + 1;
  return shape.name ?? `${shape.kind === "mask" ? "Mask" : "Point"} ${number}`;
}
