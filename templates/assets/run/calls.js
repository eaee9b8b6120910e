// The table of a run's model calls.

/** @import { Table } from "../data/table.js" */
/** @import { SpanRow } from "../payload.js" */
/** @import { Column } from "../ui/grid.js" */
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
  plainColumn("Try", "num tiny wide", (span) => span.call?.attempt),
  plainColumn("Requested", "grow wider", (span) => span.call?.requested),
  plainColumn("Answered", "grow wide", (span) => span.call?.answered),
  tokenColumn("Input", "num", (span) => span.call?.input_tokens),
  tokenColumn("Cached", "num wide", (span) => span.call?.cached_tokens),
  tokenColumn("Output", "num", (span) => span.call?.output_tokens),
  {
    title: "Cost",
    classes: "num",
    key: (span) => span.call?.usd ?? null,
    cell: ownCost,
  },
  {
    title: "Finish",
    classes: "medium wide",
    key: (span) => span.call?.finish_reason || null,
    cell: (span) => (span.state ? pill(span.state) : span.call?.finish_reason || UNKNOWN),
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
    key: (span) => span.call?.first_token ?? null,
    cell: (span) => duration(span.call?.first_token ?? null),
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
 * What the call cost, without the calls under it.
 * @param {SpanRow} span
 */
function ownCost({ call, is_undercounted, has_unpriced_calls }) {
  if (!call?.tokens) {
    return UNKNOWN;
  }
  return costOf({ usd: call.usd, is_undercounted, has_unpriced_calls });
}
