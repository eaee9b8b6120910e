// The two ways to pair the steps of a diff into rows: as Rust aligned them, or by their index.

/** @import { Table } from "../data/table.js" */
/** @import { LineRow, StepCells } from "../types.js" */

/**
 * A row of the page.
 * @typedef {object} Entry
 * @property {number} a The line that has A's step, or `NO_LINE`.
 * @property {number} b The same for B.
 * @property {number[]} [stretch] The start and end of the equal lines that are folded into it.
 */

/**
 * The steps of an entry.
 * @typedef {object} Pair
 * @property {StepCells | null} a
 * @property {StepCells | null} b
 * @property {string} kind "same", "changed", "only_a" or "only_b".
 * @property {number} suspect The rank of B's step among the suspects from 1, or 0.
 */

const NO_LINE = -1;

/**
 * @param {number} lineCount
 * @param {number[][]} foldedStretches
 */
export function alignedEntries(lineCount, foldedStretches) {
  const stretchAt = new Map(foldedStretches.map((stretch) => [stretch[0], stretch]));

  /** @type {Entry[]} */
  const entries = [];
  let line = 0;
  while (line < lineCount) {
    const stretch = stretchAt.get(line);
    entries.push({ a: line, b: line, stretch });
    line = stretch ? stretch[1] : line + 1;
  }
  return entries;
}

/** @param {Table<LineRow>} lines */
export async function entriesByIndex(lines) {
  /** @type {number[]} */
  const linesOfA = [];
  /** @type {number[]} */
  const linesOfB = [];
  await lines.visit({}, (line, index) => {
    if (line.a) {
      linesOfA.push(index);
    }
    if (line.b) {
      linesOfB.push(index);
    }
  });

  /** @type {Entry[]} */
  const entries = [];
  for (let index = 0; index < Math.max(linesOfA.length, linesOfB.length); index++) {
    entries.push({ a: linesOfA[index] ?? NO_LINE, b: linesOfB[index] ?? NO_LINE });
  }
  return entries;
}

/**
 * The lines that must be loaded before an entry's pair can be read.
 * @param {Table<LineRow>} lines
 * @param {Entry} entry
 */
export function unloadedLines(lines, entry) {
  return [entry.a, entry.b].filter((line) => line !== NO_LINE && !lines.at(line));
}

/**
 * @param {Table<LineRow>} lines
 * @param {Entry} entry
 * @param {boolean} isByIndex
 * @returns {Pair}
 */
export function pairOf(lines, entry, isByIndex) {
  const lineOfA = lines.at(entry.a);
  const lineOfB = lines.at(entry.b);
  return {
    a: lineOfA?.a ?? null,
    b: lineOfB?.b ?? null,
    kind: isByIndex ? kindByIndex(lineOfA, lineOfB) : (lineOfA?.kind ?? ""),
    suspect: lineOfB?.suspect ?? 0,
  };
}

/**
 * @param {LineRow | undefined} lineOfA
 * @param {LineRow | undefined} lineOfB
 */
function kindByIndex(lineOfA, lineOfB) {
  if (!lineOfA) {
    return "only_b";
  }
  if (!lineOfB) {
    return "only_a";
  }
  return lineOfA.same_by_index ? "same" : "changed";
}
