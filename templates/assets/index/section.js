// A table of the index, with its text filter and, maybe, a choice of kind.

/** @import { Table } from "../data/table.js" */
/** @import { Column } from "../ui/grid.js" */
import { bindControl } from "../page/controls.js";
import { getParam } from "../page/url.js";
import { queryPattern } from "../text/query.js";
import { byId, fill } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { goTo } from "../ui/links.js";
import { grouped, percent, plural } from "../units.js";

/**
 * @template R
 * @typedef {object} SectionOptions
 * @property {string} name The id of its table, and the start of those of its controls.
 * @property {Table<R>} table
 * @property {Column<R>[]} columns
 * @property {(row: R) => string} textOf What the text filter looks in.
 * @property {(row: R, kind: string) => boolean} [isOfKind] The kind is empty if none is chosen.
 * @property {(row: R) => string} [pageOf] Where opening a row leads.
 * @property {number} [unfilteredCount]
 */

/** @template R */
export class Section {
  #options;
  /** @type {Grid<R>} */
  #grid;

  /** @param {SectionOptions<R>} options */
  constructor(options) {
    const { name, table, columns, unfilteredCount } = options;
    this.#options = options;
    this.#grid = new Grid({
      name,
      container: byId(name),
      table,
      columns,
      unfilteredCount,
      whyEmpty: "Nothing matches this filter.",
      onOpen: (row) => this.#open(row),
      onProgress: (share) => this.#showStatus(`Working… ${percent(share)}`),
      onCounted: (count) => this.#showCount(count),
    });
    bindControl(`${name}-q`, () => this.update());
    bindControl(`${name}-kind`, () => this.update());
  }

  get list() {
    return this.#grid.list;
  }

  /** Applies the URL's filter and order. */
  update() {
    const { name, textOf, isOfKind = () => true } = this.#options;
    const query = getParam(`${name}-q`);
    const kind = getParam(`${name}-kind`);

    if (query || kind) {
      const pattern = queryPattern(query);
      this.#grid.filter = (row) => isOfKind(row, kind) && pattern.test(textOf(row));
    } else {
      this.#grid.filter = null;
    }
    return this.#grid.update();
  }

  /** @param {R} row */
  #open(row) {
    if (this.#options.pageOf) {
      goTo(this.#options.pageOf(row));
    }
  }

  /** @param {number} count */
  #showCount(count) {
    this.#showStatus(this.#grid.filter ? plural(count, "match") : grouped(count));
  }

  /** @param {string} text */
  #showStatus(text) {
    fill(byId(`${this.#options.name}-status`), text);
  }
}
