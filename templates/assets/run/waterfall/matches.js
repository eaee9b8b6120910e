// Which rows a filter shows: those that match, and their ancestors. It takes a byte a row.

/** @import { Table } from "../../data/table.js" */
/** @import { SpanRow } from "../../payload.js" */

const HIDDEN = 0;
const ANCESTOR = 1;
const MATCH = 2;

export class Matches {
  count = 0;
  #spans;
  #marks;

  /** @param {Table<SpanRow>} spans */
  constructor(spans) {
    this.#spans = spans;
    this.#marks = new Uint8Array(spans.count);
  }

  /** @param {number} row */
  add(row) {
    if (this.#marks[row] === MATCH) {
      return;
    }
    this.#marks[row] = MATCH;
    this.count += 1;

    let ancestor = this.#parentOf(row);
    while (this.#marks[ancestor] === HIDDEN) {
      this.#marks[ancestor] = ANCESTOR;
      ancestor = this.#parentOf(ancestor);
    }
  }

  /** @param {number} row */
  shows(row) {
    return this.#marks[row] !== HIDDEN;
  }

  /** @param {number} row */
  isOnlyAncestor(row) {
    return this.#marks[row] === ANCESTOR;
  }

  /** @param {number} row */
  #parentOf(row) {
    return this.#spans.at(row)?.parent ?? 0;
  }
}
