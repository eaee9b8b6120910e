// The table of a run's model calls.

/** @import { Table } from "../data/table.js" */
/** @import { SpanRow } from "../types.js" */
/** @import { Column } from "../ui/grid.js" */
import { sum } from "../math.js";
import { el } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { pill } from "../ui/widgets.js";
import { costOf, duration, grouped, percent, UNKNOWN } from "../units.js";
import { spanDuration } from "./span.js";
import { showStatus } from "./status.js";

/** @type {Column<SpanRow>[]} */
const COLUMNS = [
  plainColumn("Turn", "num tiny", (span) => span.turn),
  plainColumn("Step", "num tiny", (span) => span.step),
  plainColumn("Try", "num tiny wide", (span) => span.call?.[2]),
  plainColumn("Requested", "grow wider", (span) => span.call?.[0]),
  plainColumn("Answered", "grow wide", (span) => span.call?.[1]),
  tokenColumn("Input", "num", inputTokens),
  tokenColumn("Cached", "num wide", (span) => span.call?.[5]?.[1]),
  tokenColumn("Output", "num", (span) => span.call?.[5]?.[4]),
  {
    title: "Cost",
    classes: "num",
    key: (span) => span.call?.[7] ?? null,
    cell: ({ call, lacks }) => (call?.[5] ? costOf({ usd: call[7], lacks }) : UNKNOWN),
  },
  {
    title: "Finish",
    classes: "medium wide",
    key: (span) => span.call?.[3] || null,
    cell: (span) => (span.state ? pill(span.state) : span.call?.[3] || UNKNOWN),
  },
  {
    title: "Duration",
    classes: "num wide",
    key: (span) => span.duration,
    cell: spanDuration,
  },
  {
    title: "First token",
    classes: "num wider",
    key: (span) => span.call?.[4] ?? null,
    cell: (span) => duration(span.call?.[4] ?? null),
  },
];

export class Calls {
  element = el("div", "view");

  /**
   * @param {Table<SpanRow>} spans
   * @param {(row: number) => unknown} onPick
   */
  constructor(spans, onPick) {
    this.grid = new Grid({
      name: "calls",
      container: this.element,
      table: spans,
      columns: COLUMNS,
      whyEmpty: "This run has no model calls.",
      onOpen: (_span, row) => onPick(row),
      onProgress: (share) => showStatus(`Working… ${percent(share)}`),
      onCounted: () => showStatus(""),
    });
    this.grid.filter = (span) => span.call !== null;
  }

  show() {
    return this.grid.update();
  }
}

/**
 * A column in which 0 and empty text mean unknown.
 * @param {string} title
 * @param {string} classes
 * @param {(span: SpanRow) => string | number | undefined} value
 * @returns {Column<SpanRow>}
 */
function plainColumn(title, classes, value) {
  return {
    title,
    classes,
    key: (span) => value(span) || null,
    cell: (span) => value(span) || UNKNOWN,
  };
}

/**
 * @param {string} title
 * @param {string} classes
 * @param {(span: SpanRow) => number | null | undefined} count
 * @returns {Column<SpanRow>}
 */
function tokenColumn(title, classes, count) {
  return {
    title,
    classes,
    key: (span) => count(span) ?? null,
    cell: (span) => grouped(count(span)),
  };
}

/**
 * All input: uncached, read from the cache and written to it.
 * @param {SpanRow} span
 */
function inputTokens(span) {
  const classes = span.call?.[5];
  if (!classes || classes[0] === null) {
    return null;
  }
  return sum(classes.slice(0, 4).map(Number));
}
