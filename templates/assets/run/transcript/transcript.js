// The run as a conversation. Entries differ in height, so it cannot be a virtual list. A window of
// them slides along as the reader scrolls.

/** @import { Table } from "../../data/table.js" */
/** @import { RunData, SpanRow } from "../../payload.js" */
import { Job } from "../../job.js";
import { keepAcrossReloads } from "../../page/reload.js";
import { attrs, el, fill, pixelsBelow } from "../../ui/dom.js";
import { hasEntry, renderEntry, rowOf } from "./entry.js";

const ENTRIES_PER_BATCH = 12;
const MOST_BATCHES_AT_ONCE = 20;

// More is loaded when fewer pixels than these are left to scroll.
const RESERVE_BELOW = 600;
const RESERVE_ABOVE = 300;

// Entries are dropped while the window has this many elements, if they are this many pixels away.
const MOST_ELEMENTS = 900;
const OUT_OF_SIGHT = 1200;

/** @typedef {"earlier" | "later"} Direction */
/** @typedef {{isAtEnd: boolean, row: number, offset: number}} SavedPlace */

export class Transcript {
  /** The rows that the window covers. */
  #range = { start: 0, end: 0 };
  #isExtending = false;
  #job = new Job();
  #container = el("div", "entries");
  #data;
  #spans;
  #onPick;

  /**
   * @param {RunData} data
   * @param {Table<SpanRow>} spans
   * @param {(row: number) => unknown} onPick
   */
  constructor(data, spans, onPick) {
    this.#data = data;
    this.#spans = spans;
    this.#onPick = onPick;

    this.element = el("div", "view transcript", this.#container);
    attrs(this.element, { tabindex: 0, role: "region", "aria-label": "Transcript" });
    this.element.addEventListener("scroll", () => this.#extend(), { passive: true });
    keepAcrossReloads("transcript", {
      save: () => this.#save(),
      restore: (saved) => this.#restore(saved),
    });
  }

  /** @param {number} row */
  async showFrom(row) {
    this.#job.cancel();
    this.#isExtending = false;
    this.#range = { start: row, end: row };
    this.#container.replaceChildren();
    await this.#extend();

    const first = this.#entries().find((entry) => rowOf(entry) >= row);
    if (first && row > 0) {
      this.element.scrollTop = first.offsetTop - 8;
    }
  }

  #entries() {
    return /** @type {HTMLElement[]} */ ([...this.#container.children]);
  }

  /** Adds entries at whichever end is near, until neither is. */
  async #extend() {
    if (this.#isExtending || !this.element.isConnected) {
      return;
    }
    const signal = this.#job.restart();

    this.#isExtending = true;
    for (let batch = 0; batch < MOST_BATCHES_AT_ONCE; batch++) {
      const direction = this.#directionToExtend();
      if (!direction) {
        break;
      }
      const entries = await this.#loadBatch(direction);
      if (signal.aborted) {
        return;
      }
      this.#add(entries, direction);
    }
    this.#isExtending = false;

    if (!this.#container.hasChildNodes()) {
      fill(this.#container, el("p", "empty", "This run has no messages or calls."));
    }
  }

  /** @returns {Direction | null} */
  #directionToExtend() {
    if (this.#range.end < this.#spans.count && pixelsBelow(this.element) < RESERVE_BELOW) {
      return "later";
    }
    if (this.#range.start > 0 && this.element.scrollTop < RESERVE_ABOVE) {
      return "earlier";
    }
    return null;
  }

  /**
   * Widens the range, and returns the entries that it gains, the nearest first.
   * @param {Direction} direction
   */
  async #loadBatch(direction) {
    // `showFrom` may replace the range meanwhile, and this batch must leave the new one alone.
    const range = this.#range;

    const entries = [];
    while (entries.length < ENTRIES_PER_BATCH) {
      const row = direction === "later" ? range.end : range.start - 1;
      if (row < 0 || row >= this.#spans.count) {
        break;
      }
      range.start = Math.min(range.start, row);
      range.end = Math.max(range.end, row + 1);

      const span = await this.#spans.get(row);
      if (hasEntry(span)) {
        entries.push(renderEntry(span, row, this.#data, this.#onPick));
      }
    }
    return Promise.all(entries);
  }

  /**
   * Adds entries at one end and drops some from the other, while what is in view stays still.
   * @param {HTMLElement[]} entries The nearest first.
   * @param {Direction} direction
   */
  #add(entries, direction) {
    const anchor = this.#entries().at(direction === "later" ? -1 : 0);
    const anchorTop = anchor?.offsetTop ?? 0;
    const scrolled = this.element.scrollTop;

    if (direction === "later") {
      this.#container.append(...entries);
    } else {
      this.#container.prepend(...entries.reverse());
    }
    if (anchor) {
      this.#dropBehind(anchor, direction);
    }

    const anchorShift = (anchor?.offsetTop ?? 0) - anchorTop;
    this.element.scrollTop = scrolled + anchorShift;
  }

  /**
   * Drops entries from the end that the reader is moving away from.
   * @param {HTMLElement} anchor
   * @param {Direction} direction
   */
  #dropBehind(anchor, direction) {
    const farthestFirst = direction === "later" ? this.#entries() : this.#entries().reverse();
    for (const entry of farthestFirst) {
      const distance = Math.abs(entry.offsetTop - anchor.offsetTop) - entry.offsetHeight;
      const isFar = distance > this.element.clientHeight + OUT_OF_SIGHT;
      if (!isFar || this.#container.querySelectorAll("*").length < MOST_ELEMENTS) {
        return;
      }

      if (direction === "later") {
        this.#range.start = rowOf(entry) + 1;
      } else {
        this.#range.end = rowOf(entry);
      }
      entry.remove();
    }
  }

  /** @returns {SavedPlace | null} */
  #save() {
    const scrolled = this.element.scrollTop;
    const top = this.#entries().find((entry) => entry.offsetTop + entry.offsetHeight > scrolled);
    if (!top || !this.element.isConnected) {
      return null;
    }
    return {
      isAtEnd: this.#range.end === this.#spans.count && pixelsBelow(this.element) < 30,
      row: rowOf(top),
      offset: scrolled - top.offsetTop,
    };
  }

  /** @param {SavedPlace | null} saved */
  async #restore(saved) {
    if (!saved) {
      return;
    }

    if (saved.isAtEnd) {
      await this.showFrom(this.#spans.count - 1);
      this.element.scrollTop = this.element.scrollHeight;
    } else {
      await this.showFrom(saved.row);
      const top = this.#entries().find((entry) => rowOf(entry) === saved.row);
      this.element.scrollTop = (top?.offsetTop ?? 0) + saved.offset;
    }
  }
}
