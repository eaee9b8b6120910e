// What several views of a run say about a span.

/** @import { SpanRow } from "../payload.js" */
import { stepLine } from "../ui/widgets.js";
import { duration } from "../units.js";

/**
 * Whether a span is a turn of the run itself, and not of a subagent.
 * @param {SpanRow} span
 */
export function isMainTurn(span) {
  return span.kind === "turn" && span.depth === 1;
}

/**
 * @param {SpanRow} span
 * @param {number} row
 */
export function isParent(span, row) {
  return span.end > row + 1;
}

/**
 * A span's icon, label, target and state.
 * @param {SpanRow} span
 */
export function spanLine(span, target = span.target) {
  return stepLine({ kind: span.kind, label: spanLabel(span), target, state: span.state });
}

/** @param {SpanRow} span */
export function spanDuration(span) {
  const text = duration(span.duration);
  return span.is_inferred ? `~${text}` : text;
}

/** @param {SpanRow} span */
function spanLabel(span) {
  if (span.label === "turn" && isMainTurn(span)) {
    return `turn ${span.turn}`;
  }
  if (span.label === "step" && span.kind === "step") {
    return `step ${span.step}`;
  }
  return span.label;
}
