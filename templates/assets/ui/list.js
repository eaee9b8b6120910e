// A list of any length that keeps only the rows in view.

import { clamp } from "../math.js";
import { keepAcrossReloads } from "../page/reload.js";
import { attrs, el, fill, pixelsBelow } from "./dom.js";

export const ROW_HEIGHT = 28;

export const MOVEMENT_KEYS = [
  "j",
  "k",
  "ArrowDown",
  "ArrowUp",
  "PageDown",
  "PageUp",
  "Home",
  "End",
];

/**
 * A browser's tallest element ends near row 600,000 on a 2x screen, so a list that would be taller
 * than this scrolls faster than its bar.
 */
const TALLEST = 4_000_000;

/** The rows that are drawn beyond each edge of the view. */
const SPARE_ROWS = 6;

/**
 * @typedef {object} ListOptions
 * @property {string} role
 * @property {string} label
 * @property {(position: number) => HTMLElement | Promise<unknown>} render A row, or when to retry.
 * @property {(position: number, target: Element) => unknown} onOpen For a click, and for Enter.
 * @property {(topPosition: number) => void} [onDraw]
 */

export class VirtualList {
  count = 0;
  selected = -1;
  empty = el("p", "empty");
  #body = attrs(el("div", "rows"), { role: "rowgroup" });
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #options;

  /** @param {ListOptions} options */
  constructor(options) {
    this.#options = options;
    this.element = el("div", "list", this.#body);
    attrs(this.element, { role: options.role, "aria-label": options.label, tabindex: 0 });

    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    this.element.addEventListener("click", (event) => this.#onClick(event));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** The pixels of rows above the view. */
  get top() {
    return this.element.scrollTop * this.#speed;
  }

  set top(pixels) {
    this.element.scrollTop = pixels / this.#speed;
    this.#draw();
  }

  get isAtEnd() {
    return pixelsBelow(this.element) < ROW_HEIGHT;
  }

  /** How many pixels of rows pass for each pixel scrolled. */
  get #speed() {
    const height = this.count * ROW_HEIGHT;
    const view = this.element.clientHeight;
    return height > TALLEST ? (height - view) / (TALLEST - view) : 1;
  }

  /**
   * Draws the list anew.
   * @param {number} count
   */
  reset(count, whyEmpty = "") {
    this.count = count;
    this.#body.style.height = `${Math.min(count * ROW_HEIGHT, TALLEST)}px`;
    attrs(this.element, { "aria-rowcount": count });
    fill(this.empty, count === 0 && whyEmpty);
    this.#drawn.clear();
    this.#draw();
  }

  /**
   * Selects a row and brings it into view. -1 selects none.
   * @param {number} position
   */
  select(position) {
    this.selected = position;
    if (position >= 0) {
      this.top = this.#topThatShows(position);
    }
    this.#draw();
  }

  /** @param {number} position */
  open(position) {
    this.#options.onOpen(position, this.element);
  }

  /**
   * The position that a movement key leads to.
   * @param {string} key
   */
  positionAfter(key) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number>} */
    const moves = {
      j: 1,
      k: -1,
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    return clamp(this.selected + moves[key], 0, this.count - 1);
  }

  /** @param {string} name */
  keepScrollAs(name) {
    keepAcrossReloads(name, {
      save: () => this.top,
      restore: (top) => {
        this.top = top;
      },
    });
  }

  /**
   * A near row is scrolled to the edge of the view, and a far one to its middle.
   * @param {number} position
   */
  #topThatShows(position) {
    const y = position * ROW_HEIGHT;
    const view = this.element.clientHeight;
    const slack = this.#speed > 1 ? this.#speed : 0;
    const nearest = clamp(this.top, y + ROW_HEIGHT - view + slack, y - slack);
    const isFar = Math.abs(nearest - this.top) > 2 * ROW_HEIGHT;
    return isFar ? y - view / 2 : nearest;
  }

  #draw() {
    const top = this.top;
    const bottom = top + Math.min(this.element.clientHeight, window.innerHeight);
    const shift = this.element.scrollTop - top;
    const first = Math.max(Math.floor(top / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil(bottom / ROW_HEIGHT) + SPARE_ROWS, this.count);

    const drawn = new Map();
    let loading = null;
    for (let position = first; position < end; position++) {
      const row = this.#drawn.get(position) ?? this.#options.render(position);
      if (row instanceof Promise) {
        loading = row;
        continue;
      }
      row.style.top = `${position * ROW_HEIGHT + shift}px`;
      markAsRow(row, position, position === this.selected);
      drawn.set(position, row);
    }
    setChildren(this.#body, [...drawn.values()]);
    this.#drawn = drawn;

    loading?.then(() => this.#draw());
    this.#options.onDraw?.(Math.floor(top / ROW_HEIGHT));
  }

  /** @param {MouseEvent} event */
  #onClick({ target }) {
    if (!(target instanceof Element) || target.closest("a, button")) {
      return;
    }
    const row = target.closest("[role=row]");
    if (row) {
      this.#options.onOpen(Number(row.ariaRowIndex) - 1, target);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey({ key, target }) {
    if (key === "Enter" && target === this.element && this.selected >= 0) {
      this.open(this.selected);
    }
  }
}

/**
 * @param {HTMLElement} row
 * @param {number} position
 * @param {boolean} isSelected
 */
function markAsRow(row, position, isSelected) {
  attrs(row, { role: "row", "aria-rowindex": position + 1, "aria-selected": isSelected });
  for (const cell of row.children) {
    cell.role = "gridcell";
  }
}

/**
 * Rows that stay are left in place, so that a click or a focus on one survives.
 * @param {Element} body
 * @param {Element[]} rows
 */
function setChildren(body, rows) {
  for (const child of [...body.children]) {
    if (!rows.includes(child)) {
      child.remove();
    }
  }
  for (const [index, row] of rows.entries()) {
    if (body.children[index] !== row) {
      body.insertBefore(row, body.children[index]);
    }
  }
}
