// Drawing on the picture, by mouse, touch and keyboard.

import { h, setChildren } from "../parts/dom.js";
import { middleOf, Overlay, placed } from "../picture/overlay.js";
import { isPolygon, MIN_CORNERS, within } from "./drawing.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 0.02; // of the picture
const FINE_KEY_STEP = 0.002;
const NEAR_PX = 10; // a press this close to a point is on it
const DRAG_PX = 4; // a hand that means to click moves less

const moved = ([x, y], [dx, dy]) => within([x + dx, y + dy]);

/** All together, as far as the picture's edges allow. */
function shifted(points, step) {
  const allowed = step.map((wanted, axis) => {
    const sides = points.map((point) => point[axis]);
    return Math.min(Math.max(wanted, -Math.min(...sides)), 1 - Math.max(...sides));
  });
  return points.map((point) => moved(point, allowed));
}

export class Surface {
  element = h("div", {
    class: "surface",
    tabindex: 0,
    role: "application",
    "aria-label": "Drawing area",
    "aria-describedby": "guide",
  });
  #drawing;
  #overlay;
  #handles = h("div", {});
  #crosshair = h("span", { class: "crosshair" });
  #cursor = [0.5, 0.5];
  /** Where the pointer went down, and on what. */
  #press = null;

  constructor(screen, drawing, signal) {
    this.#drawing = drawing;
    this.#overlay = new Overlay(screen, signal);
    this.element.append(this.#overlay.element, this.#handles, this.#crosshair);
    screen.element.append(this.element);
    this.element.addEventListener("pointerdown", (event) => this.#down(event));
    this.element.addEventListener("pointermove", (event) => this.#move(event));
    this.element.addEventListener("pointerup", (event) => this.#up(event));
    this.element.addEventListener("pointercancel", () => (this.#press = null));
    this.element.addEventListener("keydown", (event) => this.#key(event));
    drawing.addEventListener("change", () => this.#render());
    this.#render();
  }

  get #editable() {
    const { selected } = this.#drawing;
    return selected && !this.#drawing.lockOn(selected.kind) ? selected : null;
  }

  #pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return within([(clientX - left) / width, (clientY - top) / height]);
  }

  #apartPx([x0, y0], [x1, y1]) {
    return Math.hypot((x1 - x0) * this.element.clientWidth, (y1 - y0) * this.element.clientHeight);
  }

  #down(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    event.preventDefault(); // or the browser would move the focus after we have
    this.element.setPointerCapture(event.pointerId);
    const [drawing, at] = [this.#drawing, this.#pointAt(event)];
    const { corner, side, shape } = event.target.closest("[data-corner], [data-side], [data-shape]")?.dataset ?? {};
    this.#cursor = at;
    if (drawing.draft) {
      this.#press = { at };
      // A line starts with the press, so that it can be dragged out.
      if (drawing.draft.kind === "line" && !drawing.draft.points.length) drawing.place(at);
      return;
    }
    if (corner === undefined && side === undefined) drawing.select(drawing.shapes[shape] ?? null);
    const held = side === undefined ? corner : this.#split(Number(side));
    this.#press = this.#editable && { at, corner: held, points: this.#editable.points };
    this.#focus(held);
  }

  #move(event) {
    if (!event.isPrimary) return;
    const [at, press] = [this.#pointAt(event), this.#press];
    if (this.#drawing.draft) {
      this.#cursor = at;
      this.#render();
    } else if (press?.points && this.#editable && (press.dragged ||= this.#apartPx(at, press.at) > DRAG_PX)) {
      this.#nudge(press.points, press.corner, [at[0] - press.at[0], at[1] - press.at[1]], press);
    }
  }

  #up(event) {
    if (this.#press && this.#drawing.draft) this.#place(this.#pointAt(event), NEAR_PX);
    else if (this.#press?.dragged && this.#press.corner !== undefined && this.#editable) this.#drop(this.#press);
    this.#press = null;
  }

  /** A corner that is dropped on its neighbour is removed. */
  #drop(press) {
    const [{ points }, corner] = [this.#editable, Number(press.corner)];
    const isNear = (step) => this.#apartPx(points[corner], points.at((corner + step) % points.length)) < NEAR_PX;
    if (isNear(-1) || isNear(1)) this.#removeCorner(corner, press);
  }

  #removeCorner(corner, undoStep = null) {
    const { points } = this.#editable;
    if (points.length > MIN_CORNERS) this.#drawing.edit({ points: points.toSpliced(corner, 1) }, undoStep);
  }

  /** A point on a polygon's first or last corner finishes it. */
  #place(at, nearPx) {
    const { points } = this.#drawing.draft;
    const isOnAnEnd = points.length && [points[0], points.at(-1)].some((end) => this.#apartPx(end, at) < nearPx);
    if (!isOnAnEnd) this.#drawing.place(at);
    else if (this.#drawing.canFinish) this.#drawing.finish();
  }

  #nudge(points, corner, step, undoStep) {
    const changed = corner === undefined ? shifted(points, step) : points.with(corner, moved(points[corner], step));
    this.#drawing.edit({ points: changed }, undoStep);
  }

  /** Gives the number of the new corner. */
  #split(side) {
    const { points } = this.#drawing.selected;
    this.#drawing.edit({ points: points.toSpliced(side + 1, 0, within(middleOfSide(points, side))) });
    return side + 1;
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = ARROWS[event.key]?.map((sign) => sign * (event.shiftKey ? FINE_KEY_STEP : KEY_STEP));
    const key = { " ": "Enter", Backspace: "Delete" }[event.key] ?? event.key;
    if (!step && key !== "Enter" && key !== "Delete") return;
    event.preventDefault();
    if (this.#drawing.draft) this.#keyInDraft(key, step);
    else if (this.#editable) this.#keyOnShape(key, step, event.target.dataset);
  }

  #keyInDraft(key, step) {
    if (step) this.#cursor = moved(this.#cursor, step);
    else if (key === "Enter") this.#place(this.#cursor, 1);
    else this.#drawing.takeBack();
    this.#render();
  }

  #keyOnShape(key, step, { corner, side }) {
    const shape = this.#editable;
    if (side !== undefined) {
      if (key === "Enter") this.#focus(this.#split(Number(side)));
    } else if (step) {
      this.#nudge(shape.points, corner, step, `key ${corner}`);
    } else if (key === "Delete") {
      if (corner === undefined) this.#drawing.remove();
      else this.#removeCorner(corner);
      this.#focus();
    }
  }

  #focus(corner) {
    (this.#handles.querySelector(`[data-corner="${corner}"]`) ?? this.element).focus({ preventScroll: true });
  }

  #render() {
    const { shapes, selected, draft } = this.#drawing;
    const reaching = draft?.points.length ? { ...draft, points: [...draft.points, this.#cursor] } : null;
    this.#overlay.show(shapes, { selected, draft: reaching });
    this.element.classList.toggle("placing", draft !== null);
    Object.assign(this.#crosshair.style, placed(this.#cursor));
    const handles = handlesOf(draft ?? this.#editable, draft !== null);
    // The buttons are kept for as long as they can be, and with them the focus and a finger's hold.
    const kept = [...this.#handles.children];
    if (handles.length !== kept.length || handles.some(({ className }, index) => className !== kept[index].className)) {
      setChildren(this.#handles, handles);
    } else {
      handles.forEach(({ style: { left, top } }, index) => Object.assign(kept[index].style, { left, top }));
    }
  }
}

const middleOfSide = (points, side) => middleOf([points[side], points[(side + 1) % points.length]]);

function handlesOf(shape, isDraft) {
  return (shape?.points ?? []).flatMap((point, index, points) => {
    if (isDraft) return h("span", { class: "handle fixed", style: placed(point) });
    const handle = (kind, at, name) =>
      h("button", {
        type: "button",
        class: `handle ${kind}`,
        style: placed(at),
        [`data-${kind}`]: index,
        "aria-label": name,
      });
    const corner = handle("corner", point, `Corner ${index + 1}`);
    return isPolygon(shape)
      ? [corner, handle("side", middleOfSide(points, index), `Add a corner after ${index + 1}`)]
      : corner;
  });
}
