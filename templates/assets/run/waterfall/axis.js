// The times of the rows in view: for the labels over the bars, and for the mark on the strip.

/** @import { Kind, SpanRow } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
import { el } from "../../ui/dom.js";
import { duration } from "../../units.js";
import { currentZoom } from "../zoom.js";

/** @type {Kind[]} */
const LEAF_KINDS = ["model", "tool", "other"];

/**
 * The labels for the zoom, or else for the turn at the top of the view.
 * @param {SpanRow[]} spansInView
 */
export function axisLabels(spansInView) {
  const zoom = currentZoom();
  if (zoom) {
    return labelsFor(zoom, "");
  }

  const top = spansInView.find((span) => span.depth > 0) ?? spansInView[0];
  if (!top) {
    return [];
  }
  const turnLength = top.bar.turn_end - top.bar.turn_start;
  return labelsFor({ from: 0, to: turnLength }, top.turn ? `turn ${top.turn}: ` : "");
}

/**
 * @param {TimeRange} range
 * @param {string} prefix
 */
function labelsFor({ from, to }, prefix) {
  if (to <= from) {
    return [];
  }
  return [
    el("span", "", prefix + duration(from)),
    el("span", "", duration((from + to) / 2)),
    el("span", "", duration(to)),
  ];
}

/**
 * The time that the calls among these spans cover, if any.
 * @param {SpanRow[]} spans
 * @returns {TimeRange | null}
 */
export function timeCovered(spans) {
  let from = Infinity;
  let to = -Infinity;
  for (const span of spans) {
    if (LEAF_KINDS.includes(span.kind)) {
      from = Math.min(from, span.bar.start);
      to = Math.max(to, span.bar.end);
    }
  }
  return to > from ? { from, to } : null;
}
