// Adding up a run's model calls by turn or by step, at the reader's prices.

/** @import { Table } from "../../data/table.js" */
/** @import { CallRow, SpanRow } from "../../payload.js" */
/** @import { ByClass } from "../tokens.js" */
import { isMainTurn } from "../span.js";
import { byClass, TOKEN_CLASSES } from "../tokens.js";
import { costAt } from "./prices.js";

/**
 * @typedef {object} Place
 * @property {number} row The span to open for it.
 * @property {string} name
 * @property {string} about
 */

/**
 * @typedef {object} Spending
 * @property {Place} place
 * @property {number} calls
 * @property {ByClass | null} tokens
 * @property {number | null} usd
 * @property {boolean} is_undercounted
 * @property {boolean} has_unpriced_calls
 */

/** Takes the spans of a run in order. */
export class SpendingTally {
  /** @type {Map<string, Spending>} */
  #groups = new Map();
  /** The last turn that began. Before the first, its row is the root's. */
  #turn = { row: 0, about: "" };
  #spans;
  #rates;
  #isByStep;

  /**
   * @param {Table<SpanRow>} spans
   * @param {Map<string, ByClass>} rates Those that the reader has edited, by model.
   * @param {string} unit "step"; anything else groups by turn.
   */
  constructor(spans, rates, unit) {
    this.#spans = spans;
    this.#rates = rates;
    this.#isByStep = unit === "step";
  }

  get groups() {
    return [...this.#groups.values()];
  }

  /**
   * @param {SpanRow} span
   * @param {number} row
   */
  add(span, row) {
    if (isMainTurn(span)) {
      this.#turn = { row, about: span.target };
    }
    if (span.call) {
      const group = this.#groupOf(span, row, span.call.owner);
      group.is_undercounted ||= span.is_undercounted;
      this.#addCall(group, span.call);
    }
  }

  /**
   * @param {Spending} group
   * @param {CallRow} call
   */
  #addCall(group, call) {
    const { requested, answered, tokens } = call;
    const usd = costAt(tokens, this.#rates.get(answered || requested)) ?? call.usd;

    group.calls += 1;
    if (tokens) {
      group.tokens = addTokens(group.tokens, tokens);
    }
    if (usd !== null) {
      group.usd = (group.usd ?? 0) + usd;
    } else if (tokens) {
      group.has_unpriced_calls = true;
    }
  }

  /**
   * @param {SpanRow} span
   * @param {number} row
   * @param {number} owner The row of the turn or agent whose steps the call is one of.
   */
  #groupOf(span, row, owner) {
    const key = this.#isByStep ? `${owner} ${span.step}` : `${span.turn}`;
    let group = this.#groups.get(key);
    if (!group) {
      const place = this.#isByStep ? this.#stepPlace(span, row, owner) : this.#turnPlace(span, row);
      group = {
        place,
        calls: 0,
        tokens: null,
        usd: null,
        is_undercounted: false,
        has_unpriced_calls: false,
      };
      this.#groups.set(key, group);
    }
    return group;
  }

  /**
   * @param {SpanRow} span
   * @param {number} row
   * @returns {Place}
   */
  #turnPlace(span, row) {
    if (span.turn) {
      return { ...this.#turn, name: `turn ${span.turn}` };
    }
    const hasTurns = this.#turn.row > 0;
    return { row, name: hasTurns ? "outside turns" : "whole run", about: "" };
  }

  /**
   * @param {SpanRow} span
   * @param {number} row
   * @param {number} owner
   * @returns {Place}
   */
  #stepPlace(span, row, owner) {
    const names = [];
    if (span.turn) {
      names.push(`turn ${span.turn}`);
    }
    const isInSubagent = owner > 0 && owner !== this.#turn.row;
    if (span.step && isInSubagent) {
      names.push(this.#spans.at(owner)?.label);
    }
    names.push(span.step ? `step ${span.step}` : span.label);
    return { row, name: names.join(", "), about: span.target };
  }
}

/**
 * @param {ByClass | null} total
 * @param {ByClass} tokens
 */
function addTokens(total, tokens) {
  const sums = TOKEN_CLASSES.map((tokenClass) => (total?.[tokenClass] ?? 0) + tokens[tokenClass]);
  return byClass(sums);
}
