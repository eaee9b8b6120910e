// One row of the diff page: a pair of steps, or a folded stretch of equal ones.

/** @import { EqualLines, Match, StepRow } from "../payload.js" */
/** @import { Pair } from "./entries.js" */
import { attrs, el } from "../ui/dom.js";
import { pill, stepLine } from "../ui/widgets.js";
import { duration, plural } from "../units.js";

/** @type {Record<Match, string>} */
const KIND_SIGNS = { same: "=", changed: "≠", only_a: "−", only_b: "+" };

/** @param {EqualLines} stretch */
export function stretchRow({ start, end }) {
  return el("div", "row stretch", el("div", "grow", plural(end - start, "equal step")));
}

/**
 * @param {Pair} pair
 * @param {number} number
 */
export function pairRow({ a, b, kind, suspectRank }, number) {
  const gutter = el("div", "gutter", number, el("b", "", KIND_SIGNS[kind]));
  attrs(gutter, { "aria-label": `${number}, ${kind.replace("_", " ")}` });
  const cells = [stepCell(a, null), stepCell(b, suspectPill(suspectRank))];
  return el("div", `row ${kind}`, gutter, ...cells);
}

/**
 * @param {StepRow | null} step
 * @param {HTMLElement | null} tag
 */
function stepCell(step, tag) {
  if (!step) {
    return el("div", "name absent");
  }
  const time = el("span", "status wide", duration(step.duration));
  return el("div", "name", ...stepLine(step), tag, time);
}

/** @param {number | null} rank */
function suspectPill(rank) {
  if (rank === null) {
    return null;
  }
  return rank === 1 ? pill("first suspect", "error") : pill("suspect");
}
