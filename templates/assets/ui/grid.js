// A virtual table that sorts and filters.

/** @import { Table } from "../data/table.js" */
/** @import { Child } from "./dom.js" */
import { Job } from "../job.js";
import { getParam, setParams } from "../page/url.js";
import { el, fill } from "./dom.js";
import { VirtualList } from "./list.js";
import { button } from "./widgets.js";

/** @typedef {string | number | null} SortKey */

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {string} classes
 * @property {(row: R) => Child | Child[]} cell
 * @property {(row: R) => SortKey} [key] What it sorts by. Unknown goes last either way.
 */

/**
 * @template R
 * @typedef {object} GridOptions
 * @property {string} name Its order is the URL's `NAME-sort`: a title, after `-` if descending.
 * @property {HTMLElement} container
 * @property {Table<R>} table
 * @property {Column<R>[]} columns
 * @property {string} whyEmpty
 * @property {number} [unfilteredCount] With no filter, only this many of the first rows are shown.
 * @property {(row: R, index: number) => unknown} onOpen
 * @property {(share: number) => void} [onProgress]
 * @property {(count: number) => void} [onCounted]
 */

/** @template R */
export class Grid {
  /** @type {((row: R) => boolean) | null} */
  filter = null;
  /**
   * The table's rows that are shown, in order; all of them if null.
   * @type {number[] | null}
   */
  #shown = null;
  #head = el("div", "head");
  #job = new Job();
  #options;

  /** @param {GridOptions<R>} options */
  constructor(options) {
    this.#options = options;
    this.list = new VirtualList({
      role: "grid",
      label: options.name,
      render: (position) => this.#render(position),
      onOpen: (position) => this.#open(position),
    });
    this.list.keepScrollAs(options.name);
    fill(options.container, this.#head, this.list.element, this.list.empty);
  }

  /** Filters and sorts the table anew. */
  async update() {
    const { columns, whyEmpty, onCounted } = this.#options;
    const signal = this.#job.restart();
    fill(this.#head, ...columns.map((column) => this.#heading(column)));

    const sortedTitle = this.#order.replace(/^-/, "");
    const key = columns.find((column) => column.title === sortedTitle)?.key;
    const shown = this.filter || key ? await this.#chooseRows(key, signal) : null;
    if (signal.aborted) {
      return;
    }

    this.#shown = shown;
    const count = shown?.length ?? this.#unfilteredCount;
    onCounted?.(count);
    this.list.reset(count, whyEmpty);
  }

  get #order() {
    return getParam(`${this.#options.name}-sort`);
  }

  get #unfilteredCount() {
    return this.#options.unfilteredCount ?? this.#options.table.count;
  }

  /**
   * The rows that pass the filter, in the order of the key.
   * @param {Column<R>["key"]} key
   * @param {AbortSignal} signal
   */
  async #chooseRows(key, signal) {
    const { table, onProgress } = this.#options;
    const direction = this.#order.startsWith("-") ? -1 : 1;
    const unfilteredCount = this.#unfilteredCount;

    /** @type {{index: number, key: SortKey}[]} */
    const kept = [];
    await table.visit({ signal, onProgress }, (row, index) => {
      const isKept = this.filter ? this.filter(row) : index < unfilteredCount;
      if (isKept) {
        kept.push({ index, key: key?.(row) ?? null });
      }
    });

    if (key && !signal.aborted) {
      kept.sort((a, b) => compareKeys(a.key, b.key, direction));
    }
    return kept.map((row) => row.index);
  }

  /** @param {number} position */
  #indexAt(position) {
    return this.#shown ? this.#shown[position] : position;
  }

  /** @param {number} position */
  #render(position) {
    const { table, columns } = this.#options;
    const index = this.#indexAt(position);
    const row = table.at(index);
    if (!row) {
      return table.load(index);
    }

    const element = el("div", "row");
    for (const column of columns) {
      const content = [column.cell(row)].flat();
      element.append(el("div", column.classes, ...content));
    }
    return element;
  }

  /** @param {number} position */
  async #open(position) {
    this.list.select(position);
    const index = this.#indexAt(position);
    const row = await this.#options.table.get(index);
    this.#options.onOpen(row, index);
  }

  /** @param {Column<R>} column */
  #heading(column) {
    const { title, classes, key } = column;
    if (!key) {
      return el("div", classes, title);
    }

    const order = this.#order;
    const sortButton = button(title + arrowFor(title, order), () => {
      setParams({ [`${this.#options.name}-sort`]: nextOrder(column, order) });
      this.update();
      this.#focusHeading(title);
    });
    return el("div", classes, sortButton);
  }

  /**
   * An update replaces the headings, and with them the button that had the focus.
   * @param {string} title
   */
  #focusHeading(title) {
    const buttons = [...this.#head.querySelectorAll("button")];
    buttons.find((each) => each.textContent?.startsWith(title))?.focus();
  }
}

/**
 * @param {string} title
 * @param {string} order
 */
function arrowFor(title, order) {
  if (order === title) {
    return " ↑";
  }
  return order === `-${title}` ? " ↓" : "";
}

/**
 * Clicks on a heading sort one way, then the other, then not at all. Numbers start at the largest.
 * @param {{title: string, classes: string}} column
 * @param {string} order
 */
function nextOrder({ title, classes }, order) {
  const cycle = classes.includes("num") ? [`-${title}`, title, ""] : [title, `-${title}`, ""];
  return cycle[(cycle.indexOf(order) + 1) % cycle.length];
}

/**
 * @param {SortKey} a
 * @param {SortKey} b
 * @param {number} direction 1 or -1.
 */
function compareKeys(a, b, direction) {
  if (a === b) {
    return 0;
  }
  if (a === null) {
    return 1;
  }
  if (b === null) {
    return -1;
  }
  return a < b ? -direction : direction;
}
