// One line of the waterfall: a span's name, its bar and its figures.

/** @import { SpanRow } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
import { clamp } from "../../math.js";
import { getParam } from "../../page/url.js";
import { attrs, el } from "../../ui/dom.js";
import { pill } from "../../ui/widgets.js";
import { costOf, duration, tokensOf, UNKNOWN } from "../../units.js";
import { spanDuration, spanLine } from "../span.js";
import { currentZoom, shareOf } from "../zoom.js";

const INDENT_PIXELS = 14;
const DEEPEST_INDENT = 14;

/** Unless the reader sets a threshold, a slow span takes this long, and a third of its turn. */
const SLOW_MICROS = 5_000_000;

/** @typedef {{isParent: boolean, isFolded: boolean, isDimmed: boolean}} RowState */

/** @param {HTMLElement} axis */
export function headRow(axis) {
  const head = el(
    "div",
    "head",
    el("div", "name", "Span"),
    axis,
    el("div", "num", "Duration"),
    el("div", "num wider", "Self"),
    el("div", "num wide", "Tokens"),
    el("div", "num", "Cost"),
  );
  return attrs(head, { "aria-hidden": true });
}

/**
 * @param {SpanRow} span
 * @param {RowState} state
 */
export function spanRow(span, state) {
  const classes = `row ${span.kind} is-${span.state ?? "fine"}`;
  const row = el("div", classes, nameCell(span, state), trackCell(span), ...figureCells(span));
  attrs(row, { "aria-level": span.depth + 1, "data-span": span.id });
  if (state.isDimmed) {
    row.classList.add("dimmed");
  }
  if (state.isParent) {
    attrs(row, { "aria-expanded": !state.isFolded });
  }
  return row;
}

/**
 * @param {SpanRow} span
 * @param {RowState} state
 */
function nameCell(span, { isParent, isFolded }) {
  const twisty = el("span", isParent ? "twisty" : "leaf");
  if (isParent && !isFolded) {
    twisty.classList.add("open");
  }
  twisty.style.marginLeft = `${Math.min(span.depth, DEEPEST_INDENT) * INDENT_PIXELS}px`;

  const target = span.kind === "echo" ? "same request, counted once" : span.target;
  const cell = el("div", "name", twisty, ...spanLine(span, target));
  cell.title = [span.target, span.error].filter(Boolean).join("\n");

  const attempt = span.call?.attempt ?? 0;
  if (attempt > 1) {
    cell.append(pill(`attempt ${attempt}`));
  }
  return cell;
}

/** @param {SpanRow} span */
function figureCells(span) {
  const hasSelfTime = span.kind !== "session" && span.kind !== "virtual";
  const isUsageUnknown = span.kind === "model" && span.tokens === null;
  return [
    el("div", "num", spanDuration(span)),
    el("div", "num wider", hasSelfTime && duration(span.self_time)),
    el("div", "num wide", isUsageUnknown ? UNKNOWN : tokensOf(span)),
    el("div", "num", isUsageUnknown ? UNKNOWN : costOf(span)),
  ];
}

/**
 * A bar is placed within its turn, or within the zoom if there is one.
 * @param {SpanRow} span
 */
function trackCell(span) {
  const { start, end, turn_start, turn_end } = span.bar;
  const range = currentZoom() ?? { from: turn_start, to: turn_end };
  if (span.duration === null || range.to <= range.from) {
    return el("div", "track");
  }

  const left = percentAlong(range, start);
  const width = percentAlong(range, end) - left;
  const bar = el("div", isSlow(span, turn_end - turn_start) ? "span slow" : "span");
  bar.style.left = `min(${left}%, 100% - 2px)`;
  bar.style.width = `${width}%`;

  const firstToken = span.call?.first_token;
  if (firstToken) {
    const waitWidth = percentAlong(range, start + firstToken) - left;
    const wait = el("div", "wait");
    wait.style.width = `${(waitWidth / width) * 100}%`;
    bar.append(wait);
  }
  return el("div", "track", bar);
}

/**
 * @param {TimeRange} range
 * @param {number} time
 */
function percentAlong(range, time) {
  return clamp(shareOf(range, time), 0, 1) * 100;
}

/**
 * @param {SpanRow} span
 * @param {number} turnLength
 */
function isSlow(span, turnLength) {
  const selfTime = span.self_time ?? 0;
  const chosenSeconds = getParam("slow");
  if (chosenSeconds) {
    return selfTime >= Number(chosenSeconds) * 1e6;
  }
  return span.kind !== "turn" && selfTime >= Math.max(SLOW_MICROS, turnLength / 3);
}
