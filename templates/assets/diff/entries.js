// The two ways to pair the steps of a diff into rows: as Rust aligned them, or by their index.

/** @import { Table } from "../data/table.js" */
/** @import { EqualLines, LineRow, Match, StepRow } from "../payload.js" */

/**
 * A row of the page.
 * @typedef {object} Entry
 * @property {number} a The line that has A's step, or `NO_LINE`.
 * @property {number} b The same for B.
 * @property {EqualLines} [stretch] The equal lines that are folded into it.
 */

/**
 * The steps of an entry.
 * @typedef {object} Pair
 * @property {StepRow | null} a
 * @property {StepRow | null} b
 * @property {Match} kind
 * @property {number | null} suspectRank Of B's step, counting from 1.
 */

const NO_LINE = -1;

/**
 * @param {number} lineCount
 * @param {EqualLines[]} foldedStretches
 */
export function alignedEntries(lineCount, foldedStretches) {
  const stretchAt = new Map(foldedStretches.map((stretch) => [stretch.start, stretch]));

  /** @type {Entry[]} */
  const entries = [];
  let line = 0;
  while (line < lineCount) {
    const stretch = stretchAt.get(line);
    entries.push({ a: line, b: line, stretch });
    line = stretch ? stretch.end : line + 1;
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
    kind: isByIndex ? kindByIndex(lineOfA, lineOfB) : (lineOfA?.kind ?? "same"),
    suspectRank: lineOfB?.suspect_rank ?? null,
  };
}

/**
 * @param {LineRow | undefined} lineOfA
 * @param {LineRow | undefined} lineOfB
 * @returns {Match}
 */
function kindByIndex(lineOfA, lineOfB) {
  if (!lineOfA) {
    return "only_b";
  }
  if (!lineOfB) {
    return "only_a";
  }
  return lineOfA.is_same_by_index ? "same" : "changed";
}
