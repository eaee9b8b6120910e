// The waterfall: one line a span, with folding and filters. A row is a span's index in the run, and
// a position is its place among the rows that are shown.

/** @import { Table } from "../../data/table.js" */
/** @import { RunData, SpanRow } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
import { keepAcrossReloads } from "../../page/reload.js";
import { byId, el, fill } from "../../ui/dom.js";
import { ROW_HEIGHT, VirtualList } from "../../ui/list.js";
import { isParent } from "../span.js";
import { axisLabels, timeCovered } from "./axis.js";
import { SpanFilter } from "./filter.js";
import { headRow, spanRow } from "./row.js";

const MOST_ROWS_IN_VIEW = 200;
const MOST_FOLDS_SAVED = 5000;

/**
 * @typedef {object} WaterfallHandlers
 * @property {(row: number) => unknown} onPick
 * @property {(inView: TimeRange | null) => void} onScroll Gets null if all rows are in view.
 */

/**
 * Rows may be added anywhere while a run grows, so a reload keeps places by span id.
 * @typedef {object} SavedPlace
 * @property {boolean} isAtEnd
 * @property {string | undefined} anchor The span at the top of the view.
 * @property {number} offset The pixels of that span that are above the view.
 * @property {(string | undefined)[]} folded
 */

export class Waterfall {
  /** The selected row, or -1. */
  selected = -1;
  /**
   * Each folded row, with the row after its last descendant.
   * @type {Map<number, number>}
   */
  #folded = new Map();
  /**
   * The rows that are shown; all of them if null.
   * @type {Int32Array | null}
   */
  #shown = null;
  #axis = el("div", "track axis");
  #spans;
  #handlers;

  /**
   * @param {RunData} data
   * @param {Table<SpanRow>} spans
   * @param {WaterfallHandlers} handlers
   */
  constructor(data, spans, handlers) {
    this.#spans = spans;
    this.#handlers = handlers;
    this.filter = new SpanFilter(spans, data.chunks, {
      onStart: () => this.#folded.clear(),
      onChange: () => this.show(),
    });
    this.list = new VirtualList({
      role: "treegrid",
      label: "Spans",
      render: (position) => this.#render(this.#rowAt(position)),
      onOpen: (position, target) => this.#open(this.#rowAt(position), target),
      onDraw: (topPosition) => this.#describeView(topPosition),
    });

    const head = headRow(this.#axis);
    this.element = el("div", "view waterfall", head, this.list.element, this.list.empty);
    keepAcrossReloads("waterfall", {
      save: () => this.#save(),
      restore: (saved) => this.#restore(saved),
    });
  }

  /** Works out which rows are shown, and draws them. */
  show() {
    const hasFolds = this.#folded.size > 0;
    this.#shown = this.filter.matches || hasFolds ? this.#unhiddenRows() : null;

    const whyEmpty = this.filter.isWorking ? "" : "No span matches these filters.";
    this.list.selected = this.#positionOf(this.selected);
    this.list.reset(this.#shown?.length ?? this.#spans.count, whyEmpty);
    byId("fold").textContent = hasFolds ? "Unfold all" : "Fold all";
  }

  /**
   * Selects a row, unfolding what hides it.
   * @param {number} row
   */
  select(row) {
    this.selected = row;

    const foldCount = this.#folded.size;
    for (const [start, end] of this.#folded) {
      if (start < row && row < end) {
        this.#folded.delete(start);
      }
    }
    if (this.#folded.size < foldCount) {
      this.show();
    }
    this.list.select(this.#positionOf(row));
  }

  scrollToSelected() {
    if (this.selected >= 0) {
      this.list.select(this.#positionOf(this.selected));
    }
  }

  /** @param {number} row */
  isFolded(row) {
    return this.#folded.has(row);
  }

  /** @param {number} row */
  fold(row) {
    const span = this.#spans.at(row);
    if (span && isParent(span, row)) {
      this.#folded.set(row, span.end);
    }
    this.show();
  }

  /** @param {number} row */
  unfold(row) {
    this.#folded.delete(row);
    this.show();
  }

  /** Folds the root's children, or unfolds everything if anything is folded. */
  async toggleAll() {
    if (this.#folded.size > 0) {
      this.#folded.clear();
    } else {
      await this.#foldWhere((span, row) => span.depth === 1 && isParent(span, row));
    }
    this.show();
  }

  /** @param {(span: SpanRow, row: number) => boolean} shouldFold */
  #foldWhere(shouldFold) {
    return this.#spans.visit({}, (span, row) => {
      if (shouldFold(span, row)) {
        this.#folded.set(row, span.end);
      }
    });
  }

  #unhiddenRows() {
    const { matches } = this.filter;
    const hasFolds = this.#folded.size > 0;
    const rows = new Int32Array(this.#spans.count);

    let count = 0;
    let row = 0;
    while (row < rows.length) {
      if (!matches || matches.shows(row)) {
        rows[count] = row;
        count += 1;
      }
      const foldEnd = hasFolds ? this.#folded.get(row) : undefined;
      row = foldEnd ?? row + 1;
    }
    return rows.subarray(0, count);
  }

  /** @param {number} position */
  #rowAt(position) {
    return this.#shown ? this.#shown[position] : position;
  }

  /** @param {number} row */
  #positionOf(row) {
    return this.#shown ? this.#shown.indexOf(row) : row;
  }

  /** @param {number} row */
  #render(row) {
    const span = this.#spans.at(row);
    if (!span) {
      return this.#spans.load(row);
    }
    return spanRow(span, {
      isParent: isParent(span, row),
      isFolded: this.isFolded(row),
      isDimmed: this.filter.matches?.isOnlyAncestor(row) ?? false,
    });
  }

  /**
   * @param {number} row
   * @param {Element} target
   */
  #open(row, target) {
    if (!target.closest(".twisty")) {
      this.#handlers.onPick(row);
    } else if (this.isFolded(row)) {
      this.unfold(row);
    } else {
      this.fold(row);
    }
  }

  /** @param {number} topPosition */
  #describeView(topPosition) {
    const rowsThatFit = this.list.element.clientHeight / ROW_HEIGHT;
    const rowsInView = Math.min(Math.ceil(rowsThatFit), MOST_ROWS_IN_VIEW);
    const end = Math.min(topPosition + rowsInView, this.list.count);

    const spans = [];
    for (let position = topPosition; position < end; position++) {
      const span = this.#spans.at(this.#rowAt(position));
      if (span) {
        spans.push(span);
      }
    }

    fill(this.#axis, ...axisLabels(spans));
    this.#handlers.onScroll(this.list.count <= rowsThatFit ? null : timeCovered(spans));
  }

  /** @returns {SavedPlace} */
  #save() {
    const { top, isAtEnd } = this.list;
    const topRow = this.#rowAt(Math.floor(top / ROW_HEIGHT));
    const foldedRows = [...this.#folded.keys()].slice(0, MOST_FOLDS_SAVED);
    return {
      isAtEnd,
      anchor: this.#spans.at(topRow)?.id,
      offset: top % ROW_HEIGHT,
      folded: foldedRows.map((row) => this.#spans.at(row)?.id),
    };
  }

  /** @param {SavedPlace} saved */
  async #restore({ isAtEnd, anchor, offset, folded }) {
    const foldedIds = new Set(folded);
    if (foldedIds.size > 0) {
      await this.#foldWhere((span) => foldedIds.has(span.id));
    }
    this.show();

    if (isAtEnd) {
      this.list.top = this.list.count * ROW_HEIGHT;
    } else {
      const row = await this.#spans.findIndex({}, (span) => span.id === anchor);
      this.list.top = this.#positionOf(row) * ROW_HEIGHT + offset;
    }
  }
}
