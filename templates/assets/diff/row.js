// One row of the diff page: a pair of steps, or a folded stretch of equal ones.

/** @import { StepCells } from "../types.js" */
/** @import { Pair } from "./entries.js" */
import { attrs, el } from "../ui/dom.js";
import { pill, stepLine } from "../ui/widgets.js";
import { duration, plural } from "../units.js";

/** @type {Record<string, string>} */
const KIND_SIGNS = { same: "=", changed: "≠", only_a: "−", only_b: "+" };

/** @param {number[]} stretch */
export function stretchRow([start, end]) {
  return el("div", "row stretch", el("div", "grow", plural(end - start, "equal step")));
}

/**
 * @param {Pair} pair
 * @param {number} number
 */
export function pairRow({ a, b, kind, suspect }, number) {
  const gutter = el("div", "gutter", number, el("b", "", KIND_SIGNS[kind]));
  attrs(gutter, { "aria-label": `${number}, ${kind.replace("_", " ")}` });
  return el("div", `row ${kind}`, gutter, stepCell(a, null), stepCell(b, suspectPill(suspect)));
}

/** @param {StepCells} step */
export function describeStep([, kind, label, target, state]) {
  return stepLine({ kind, label, target, state });
}

/**
 * @param {StepCells | null} step
 * @param {HTMLElement | null} tag
 */
function stepCell(step, tag) {
  if (!step) {
    return el("div", "name absent");
  }
  const time = el("span", "status wide", duration(step[5]));
  return el("div", "name", ...describeStep(step), tag, time);
}

/** @param {number} rank */
function suspectPill(rank) {
  if (rank === 0) {
    return null;
  }
  return rank === 1 ? pill("likely cause", "error") : pill("suspect");
}
