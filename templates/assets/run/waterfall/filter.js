// The waterfall's filters. They go through the rows first, and then through the text of those rows
// that only a match in their text would let in. Matches are shown as they are found.

/** @import { Table } from "../../data/table.js" */
/** @import { SpanRow, TextChunk } from "../../payload.js" */
/** @import { TimeRange } from "../zoom.js" */
import { searchChunks } from "../../data/search.js";
import { Job } from "../../job.js";
import { getParam } from "../../page/url.js";
import { queryPattern } from "../../text/query.js";
import { byId } from "../../ui/dom.js";
import { percent, plural } from "../../units.js";
import { showStatus } from "../status.js";
import { currentZoom } from "../zoom.js";
import { Matches } from "./matches.js";

const FILTER_PARAMS = ["errors", "slow", "by", "q", "zoom"];
const REPORT_EVERY_MS = 150;

/**
 * @typedef {object} Criteria
 * @property {boolean} errorsOnly
 * @property {number | null} shortest In microseconds.
 * @property {boolean} byDuration Whether `shortest` is a duration, and not a self time.
 * @property {TimeRange | null} zoom
 * @property {string} query
 */

/**
 * @typedef {object} FilterHandlers
 * @property {() => void} onStart
 * @property {() => void} onChange Called when there are new matches to draw.
 */

export class SpanFilter {
  /**
   * Null while no filter is set.
   * @type {Matches | null}
   */
  matches = null;
  isWorking = false;
  #appliedParams = "";
  #lastReport = 0;
  #job = new Job();
  #spans;
  #chunks;
  #handlers;

  /**
   * @param {Table<SpanRow>} spans
   * @param {TextChunk[]} chunks
   * @param {FilterHandlers} handlers
   */
  constructor(spans, chunks, handlers) {
    this.#spans = spans;
    this.#chunks = chunks;
    this.#handlers = handlers;
    byId("cancel").addEventListener("click", () => {
      this.#job.cancel();
      this.#finish(`Stopped at ${this.#matchCount}`);
    });
  }

  /** Applies the URL's filters, if they have changed. */
  async apply() {
    const params = JSON.stringify(FILTER_PARAMS.map(getParam));
    if (params === this.#appliedParams) {
      return;
    }
    this.#appliedParams = params;

    const signal = this.#job.restart();
    const criteria = currentCriteria();
    if (!criteria) {
      this.matches = null;
      this.#finish("");
      return;
    }

    const matches = new Matches(this.#spans);
    this.matches = matches;
    this.#lastReport = performance.now();
    this.#handlers.onStart();

    const undecided = await this.#searchRows(criteria, matches, signal);
    if (undecided.size > 0 && !signal.aborted) {
      await this.#searchText(criteria.query, undecided, matches, signal);
    }
    if (!signal.aborted) {
      this.#finish(this.#matchCount);
    }
  }

  /**
   * Adds the rows that match. Returns, by span id, those that would if their text did.
   * @param {Criteria} criteria
   * @param {Matches} matches
   * @param {AbortSignal} signal
   */
  async #searchRows(criteria, matches, signal) {
    const { query } = criteria;
    const pattern = queryPattern(query);
    const shareOfWork = query ? 0.5 : 1;

    /** @type {Map<string, number>} */
    const undecided = new Map();
    await this.#spans.visit(
      { signal, onProgress: (share) => this.#reportProgress(share * shareOfWork) },
      (span, row) => {
        if (!passesAllButQuery(span, criteria)) {
          return;
        }
        if (!query || span.id === query || pattern.test(summaryOf(span))) {
          matches.add(row);
        } else if (span.body) {
          undecided.set(span.id, row);
        }
      },
    );
    return undecided;
  }

  /**
   * @param {string} query
   * @param {Map<string, number>} undecided
   * @param {Matches} matches
   * @param {AbortSignal} signal
   */
  #searchText(query, undecided, matches, signal) {
    const names = new Set(this.#chunks.map((chunk) => chunk.name));
    return searchChunks([...names], query, {
      signal,
      onProgress: (share) => this.#reportProgress(0.5 + share / 2),
      onMatch: (part) => {
        const row = undecided.get(part.span);
        if (row !== undefined) {
          matches.add(row);
        }
      },
    });
  }

  get #matchCount() {
    return plural(this.matches?.count ?? 0, "match");
  }

  /** @param {number} share */
  #reportProgress(share) {
    if (performance.now() - this.#lastReport < REPORT_EVERY_MS) {
      return;
    }
    this.isWorking = true;
    this.#report(`${this.#matchCount} so far, ${percent(share)}`);
    this.#lastReport = performance.now();
  }

  /** @param {string} text */
  #finish(text) {
    this.isWorking = false;
    this.#report(text);
  }

  /** @param {string} text */
  #report(text) {
    showStatus(text);
    byId("cancel").hidden = !this.isWorking;
    this.#handlers.onChange();
  }
}

/** @returns {Criteria | null} */
function currentCriteria() {
  const errors = getParam("errors");
  const slow = getParam("slow");
  const query = getParam("q");
  const zoom = currentZoom();
  if (!errors && !slow && !query && !zoom) {
    return null;
  }
  return {
    errorsOnly: errors !== "",
    shortest: slow ? Number(slow) * 1e6 : null,
    byDuration: getParam("by") !== "",
    zoom,
    query,
  };
}

/**
 * @param {SpanRow} span
 * @param {Criteria} criteria
 */
function passesAllButQuery(span, { errorsOnly, shortest, byDuration, zoom }) {
  if (errorsOnly && !span.error) {
    return false;
  }
  if (zoom && (span.bar.end < zoom.from || span.bar.start > zoom.to)) {
    return false;
  }
  if (shortest === null) {
    return true;
  }
  const time = byDuration ? span.duration : span.self_time;
  return (time ?? -1) >= shortest;
}

/** @param {SpanRow} span */
function summaryOf(span) {
  return `${span.label} ${span.target} ${span.error ?? ""}`;
}
