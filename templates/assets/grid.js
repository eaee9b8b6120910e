// A virtual table that sorts and filters.

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {string} classes
 * @property {(row: R) => Child | Child[]} cell
 * @property {(row: R) => string | number | null} [key] What it sorts by. Unknown goes last either way.
 */

/** @template R */
class Grid {
  /**
   * The table's rows that are shown, in order; all of them if null.
   * @type {number[] | null}
   */
  shown = null;
  /** @type {((row: R) => boolean) | null} */
  test = null;
  #job = new Job();

  /**
   * @param {object} options
   * @param {string} options.name Its sort order is the URL's `NAME-sort`.
   * @param {HTMLElement} options.host
   * @param {Table<R>} options.table
   * @param {Column<R>[]} options.columns
   * @param {(row: R, index: number) => unknown} options.open
   * @param {number} [options.usual] With no test, only this many of the first rows are shown.
   * @param {string} options.whyEmpty
   * @param {(text: string) => void} [options.status]
   */
  constructor(options) {
    this.options = options;
    const { name, host, table, columns, open } = options;
    const render = (/** @type {number} */ position) => {
      const row = table.at(this.index(position));
      if (!row) return table.load(this.index(position));
      return el("div", "row", ...columns.map(({ classes, cell }) => el("div", classes, ...[cell(row)].flat())));
    };
    const openAt = async (/** @type {number} */ position) => {
      this.list.select(position);
      open(await table.get(this.index(position)), this.index(position));
    };
    this.list = new VirtualList({ role: "grid", label: name, render, open: openAt });
    this.head = el("div", "head");
    fill(host, this.head, this.list.element, this.list.empty);
    keepsakes.set(name, { save: () => this.list.top, restore: (top) => (this.list.top = top) });
  }

  /** @param {number} position */
  index(position) {
    return this.shown ? this.shown[position] : position;
  }

  /** @param {Column<R>} column */
  #heading({ title, classes, key }) {
    const parameter = `${this.options.name}-sort`;
    const [first, second] = classes.includes("num") ? [`-${title}`, title] : [title, `-${title}`];
    const current = state.get(parameter);
    const sort = () => {
      state.set({ [parameter]: current === first ? second : current === second ? "" : first });
      this.update();
      /** @type {HTMLElement | undefined} */ (
        [...this.head.querySelectorAll("button")].find((it) => it.textContent?.startsWith(title))
      )?.focus();
    };
    const arrow = current === title ? " ↑" : current === `-${title}` ? " ↓" : "";
    return el("div", classes, key ? button(title + arrow, sort) : title);
  }

  /** Filters and sorts the table anew. */
  async update() {
    const { name, table, columns, whyEmpty, status, usual = table.count } = this.options;
    const [signal, order] = [this.#job.restart(), state.get(`${name}-sort`)];
    const key = columns.find(({ title }) => title === order.replace(/^-/, ""))?.key;
    fill(this.head, ...columns.map((column) => this.#heading(column)));
    /** @type {number[] | null} */
    let shown = null;
    if (this.test || key) {
      /** @type {{index: number, value: string | number | null}[]} */
      const kept = [];
      const keep = (/** @type {R} */ row, /** @type {number} */ index) => {
        if (this.test?.(row) ?? index < usual) kept.push({ index, value: key?.(row) ?? null });
      };
      await table.scan(keep, { signal, progress: (share) => status?.(`Working… ${Math.round(share * 100)}%`) });
      if (signal.aborted) return;
      const sign = order.startsWith("-") ? -1 : 1;
      if (key)
        kept.sort(({ value: a }, { value: b }) =>
          a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -sign : sign,
        );
      shown = kept.map(({ index }) => index);
    }
    this.shown = shown;
    const count = shown?.length ?? usual;
    status?.(this.test ? plural(count, "match") : grouped(count));
    this.list.reset(count, whyEmpty);
  }
}
