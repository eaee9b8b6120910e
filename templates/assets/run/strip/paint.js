// Drawing the strip on its canvas, layer by layer, in the colours of the style sheet.

/** @import { MarkRow } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Points } from "./points.js" */
import { duration } from "../../units.js";
import { shareOf } from "../zoom.js";
import { CONTEXT_LANE, GUTTER, MODEL_LANE, TOOL_LANE } from "./lanes.js";

const THINNEST_BOX = 1.5;

/**
 * @typedef {object} Scene
 * @property {Points} points
 * @property {number} height
 * @property {number} peakContext The most tokens in any call's context; 0 if none are known.
 * @property {TimeRange} range The time from the left edge to the right.
 * @property {TimeRange | null} inView
 * @property {{startX: number, endX: number} | null} drag
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function paint(canvas, scene) {
  const painter = new Painter(canvas, scene);
  painter.lanes();
  painter.axis();

  painter.clipToLanes();
  painter.calls(scene.points.model, MODEL_LANE, "model");
  painter.calls(scene.points.tools, TOOL_LANE, "tool");
  if (scene.peakContext > 0) {
    painter.context();
    painter.cost();
  }
  painter.gaps();
  painter.errors();
  painter.selection();
}

class Painter {
  #scene;
  #width;
  #style;
  #pen;

  /**
   * Clears the canvas, and sizes it for the screen.
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   */
  constructor(canvas, scene) {
    this.#scene = scene;
    this.#width = canvas.clientWidth;
    this.#style = window.getComputedStyle(canvas);

    const ratio = window.devicePixelRatio;
    canvas.width = this.#width * ratio;
    canvas.height = scene.height * ratio;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#pen.scale(ratio, ratio);
    this.#pen.font = `11px ${this.#style.fontFamily}`;
  }

  lanes() {
    const lanes = [MODEL_LANE, TOOL_LANE];
    if (this.#scene.peakContext > 0) {
      lanes.push(CONTEXT_LANE);
    }

    for (const { name, top, height } of lanes) {
      this.#useColour("muted");
      this.#pen.fillText(name, 0, top + height / 2 + 4);
      this.#useColour("sunken");
      this.#pen.fillRect(GUTTER, top, this.#width, height);
    }
  }

  axis() {
    const { range, height } = this.#scene;
    const lastTick = this.#width < 600 ? 2 : 6;

    this.#useColour("muted");
    for (let tick = 0; tick <= lastTick; tick++) {
      const time = range.from + ((range.to - range.from) * tick) / lastTick;
      this.#pen.textAlign = tickAlignment(tick, lastTick);
      this.#pen.fillText(duration(time), this.#x(time), height - 3);
    }
  }

  clipToLanes() {
    this.#pen.rect(GUTTER, 0, this.#width, this.#scene.height);
    this.#pen.clip();
  }

  /**
   * @param {MarkRow[]} marks
   * @param {Lane} lane
   * @param {string} colour
   */
  calls(marks, lane, colour) {
    this.#useColour(colour);
    for (const { start, end } of marks) {
      this.#box({ from: start, to: end }, lane.top, lane.height);
    }
  }

  /** Each call's uncached tokens on top of its cached ones, until the next call. */
  context() {
    const { points, peakContext } = this.#scene;
    const bottom = CONTEXT_LANE.top + CONTEXT_LANE.height;

    for (const [index, call] of points.context.entries()) {
      const from = call.time;
      const to = points.context[index + 1]?.time ?? points.length;
      const cachedHeight = (call.cached_tokens / peakContext) * CONTEXT_LANE.height;
      const uncachedHeight = (call.uncached_tokens / peakContext) * CONTEXT_LANE.height;
      this.#useColour("class-1");
      this.#box({ from, to }, bottom - cachedHeight, cachedHeight);
      this.#useColour("class-0");
      this.#box({ from, to }, bottom - cachedHeight - uncachedHeight, uncachedHeight);
    }
  }

  /** The cost so far, as a staircase over the context lane. */
  cost() {
    const { points } = this.#scene;
    if (points.cost.length === 0) {
      return;
    }
    const total = points.cost[points.cost.length - 1].usd_so_far;
    const bottom = CONTEXT_LANE.top + CONTEXT_LANE.height - 1;

    this.#useColour("text");
    this.#pen.beginPath();
    let y = bottom;
    this.#pen.moveTo(this.#x(0), y);
    for (const { time, usd_so_far } of points.cost) {
      this.#pen.lineTo(this.#x(time), y);
      y = bottom - (usd_so_far / total) * (CONTEXT_LANE.height - 2);
      this.#pen.lineTo(this.#x(time), y);
    }
    this.#pen.lineTo(this.#x(points.length), y);
    this.#pen.stroke();
  }

  /** A dotted line wherever idle time was cut out. */
  gaps() {
    this.#useColour("muted");
    for (const { time } of this.#scene.points.gaps) {
      for (let y = MODEL_LANE.top; y < this.#scene.height - 16; y += 5) {
        this.#pen.fillRect(this.#x(time), y, 1, 2);
      }
    }
  }

  /** A triangle above the lanes for each error. */
  errors() {
    this.#useColour("bad");
    for (const { time } of this.#scene.points.errors) {
      const tip = Math.min(this.#x(time), this.#width - 4);
      this.#pen.fill(new Path2D(`M${tip - 4} 0h8l-4 7z`));
    }
  }

  /** A line under the rows in view, and a tint over what is being dragged. */
  selection() {
    const { inView, drag, height } = this.#scene;
    this.#useColour("accent");
    if (inView) {
      this.#box(inView, height - 15, 2);
    }
    if (drag) {
      this.#pen.globalAlpha = 0.2;
      this.#pen.fillRect(drag.startX, 0, drag.endX - drag.startX, height - 14);
    }
  }

  /** @param {string} name A variable of the style sheet. */
  #useColour(name) {
    const colour = this.#style.getPropertyValue(`--${name}`);
    this.#pen.fillStyle = colour;
    this.#pen.strokeStyle = colour;
  }

  /** @param {number} time */
  #x(time) {
    return GUTTER + shareOf(this.#scene.range, time) * (this.#width - GUTTER);
  }

  /**
   * @param {TimeRange} times
   * @param {number} top
   * @param {number} height
   */
  #box({ from, to }, top, height) {
    const left = Math.min(this.#x(from), this.#width - THINNEST_BOX);
    const width = Math.max(this.#x(to) - this.#x(from) - 0.5, THINNEST_BOX);
    this.#pen.fillRect(left, top, width, height);
  }
}

/**
 * @param {number} tick
 * @param {number} lastTick
 */
function tickAlignment(tick, lastTick) {
  if (tick === 0) {
    return "left";
  }
  return tick === lastTick ? "right" : "center";
}
