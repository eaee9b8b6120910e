// The activity strip: lanes, context size and cost on one axis. It is also the minimap: a click on
// it selects a step, and dragging on it zooms.

/** @import { MarkRow, StripData } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
/** @import { Points } from "./points.js" */
import { clamp, sum } from "../../math.js";
import { attrs, byId, el, reveal } from "../../ui/dom.js";
import { compact, duration } from "../../units.js";
import { currentZoom } from "../zoom.js";
import {
  CONTEXT_LANE,
  GUTTER,
  HEIGHT_WITH_CONTEXT,
  HEIGHT_WITHOUT_CONTEXT,
  MODEL_LANE,
  TOOL_LANE,
} from "./lanes.js";
import { paint } from "./paint.js";
import { readPoints } from "./points.js";

const DESCRIPTION =
  "Model and tool activity, context size and cost over the run. " +
  "Drag to zoom, or click to select a step.";

/** A pointer that moves fewer pixels than this has clicked. */
const SHORTEST_DRAG = 4;

/** @typedef {Pick<MarkRow, "start" | "end" | "row">} Mark */

/**
 * @typedef {object} StripHandlers
 * @property {(range: TimeRange) => unknown} onZoom
 * @property {(row: number) => unknown} onPick
 */

export class Strip {
  /**
   * The time that the waterfall's rows in view cover.
   * @type {TimeRange | null}
   */
  inView = null;
  /** @type {{startX: number, endX: number} | null} */
  #drag = null;
  #canvas = el("canvas");
  #points;
  #handlers;
  #peakContext;
  #height;

  /**
   * @param {StripData} data
   * @param {StripHandlers} handlers
   */
  constructor(data, handlers) {
    this.#points = readPoints(data);
    this.#handlers = handlers;
    this.#peakContext = peakContext(this.#points);
    this.#height = this.#peakContext > 0 ? HEIGHT_WITH_CONTEXT : HEIGHT_WITHOUT_CONTEXT;

    const canvas = this.#canvas;
    const title = "Drag to zoom; click to select a step";
    attrs(canvas, { role: "img", "aria-label": DESCRIPTION, title });
    canvas.style.height = `${this.#height}px`;
    reveal(byId("strip"), canvas, legend(this.#points, this.#peakContext));

    new ResizeObserver(() => this.draw()).observe(canvas);
    window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    canvas.addEventListener("pointerdown", (event) => this.#startDrag(event));
    canvas.addEventListener("pointermove", (event) => this.#continueDrag(event));
    canvas.addEventListener("pointerup", (event) => this.#finishDrag(event));
    canvas.addEventListener("pointercancel", () => {
      this.#drag = null;
    });
  }

  draw() {
    paint(this.#canvas, {
      points: this.#points,
      height: this.#height,
      peakContext: this.#peakContext,
      range: this.#range,
      inView: this.inView,
      drag: this.#drag,
    });
  }

  get #range() {
    return currentZoom() ?? { from: 0, to: this.#points.length };
  }

  /** @param {PointerEvent} event */
  #startDrag({ offsetX, pointerId }) {
    this.#drag = { startX: offsetX, endX: offsetX };
    this.#canvas.setPointerCapture(pointerId);
  }

  /** @param {PointerEvent} event */
  #continueDrag({ offsetX }) {
    if (this.#drag) {
      this.#drag.endX = offsetX;
      this.draw();
    }
  }

  /** @param {PointerEvent} event */
  #finishDrag({ offsetY }) {
    if (!this.#drag) {
      return;
    }
    const { startX, endX } = this.#drag;
    this.#drag = null;

    const from = this.#timeAt(Math.min(startX, endX));
    const to = this.#timeAt(Math.max(startX, endX));
    if (Math.abs(endX - startX) < SHORTEST_DRAG || from === to) {
      this.#handlers.onPick(nearestRow(marksAt(this.#points, offsetY), from));
    } else {
      this.#handlers.onZoom({ from, to });
    }
  }

  /** @param {number} x */
  #timeAt(x) {
    const { from, to } = this.#range;
    const share = (x - GUTTER) / (this.#canvas.clientWidth - GUTTER);
    return Math.round(from + clamp(share, 0, 1) * (to - from));
  }
}

/** @param {Points} points */
function peakContext(points) {
  let peak = 0;
  for (const call of points.context) {
    peak = Math.max(peak, call.cached_tokens + call.uncached_tokens);
  }
  return peak;
}

/**
 * The marks that a click at this height may mean: those of its lane, or else every call.
 * @param {Points} points
 * @param {number} y
 */
function marksAt(points, y) {
  /** @type {Mark[]} */
  let marks = points.model;
  if (y < MODEL_LANE.top) {
    marks = points.errors.map(({ time, row }) => ({ start: time, end: time, row }));
  } else if (y >= TOOL_LANE.top && y < CONTEXT_LANE.top) {
    marks = points.tools;
  }
  return marks.length > 0 ? marks : [...points.model, ...points.tools];
}

/**
 * @param {Mark[]} marks
 * @param {number} time
 */
function nearestRow(marks, time) {
  let nearest = { row: 0, distance: Infinity };
  for (const { start, end, row } of marks) {
    const distance = Math.max(start - time, time - end, 0);
    if (distance < nearest.distance) {
      nearest = { row, distance };
    }
  }
  return nearest.row;
}

/**
 * @param {Points} points
 * @param {number} peak
 */
function legend(points, peak) {
  const keys = [];
  if (peak > 0) {
    keys.push(legendKey("class-1", "cached"));
    keys.push(legendKey("class-0", `uncached context, up to ${compact(peak)} in all`));
  }
  if (points.cost.length > 0) {
    keys.push(legendKey("line", `cost so far, to ${points.totalCost}`));
  }
  if (points.errors.length > 0) {
    keys.push(legendKey("rise", "error"));
  }
  if (points.gaps.length > 0) {
    const idle = sum(points.gaps.map((gap) => gap.length));
    keys.push(legendKey("gap", `${duration(idle)} idle, cut out`));
  }
  return el("p", "legend", ...keys);
}

/**
 * @param {string} classes
 * @param {string} text
 */
function legendKey(classes, text) {
  return el("span", "", el("i", classes), text);
}
