// A list of any length that keeps only the rows in view.

const ROW_HEIGHT = 28;
/** A browser's tallest element ends near row 600,000 on a 2x screen, so a longer list scrolls faster than its bar. */
const TALLEST = 4e6;

class VirtualList {
  count = 0;
  selected = -1;
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();

  /**
   * @param {object} options
   * @param {string} options.role
   * @param {string} options.label
   * @param {(position: number) => HTMLElement | Promise<unknown>} options.render A row, or when to ask again.
   * @param {(position: number, target: Element) => unknown} options.open Called for a click, and for Enter.
   * @param {(top: number) => void} [options.drawn]
   */
  constructor(options) {
    this.options = options;
    this.body = attrs(el("div", "rows"), { role: "rowgroup" });
    this.element = attrs(el("div", "list", this.body), {
      role: options.role,
      "aria-label": options.label,
      tabindex: 0,
    });
    this.empty = el("p", "empty");
    this.element.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.element.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && !target.closest("a, button") && target.closest("[role=row]");
      if (row) options.open(Number(row.ariaRowIndex) - 1, target);
    });
    this.element.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === this.element && this.selected >= 0) options.open(this.selected, this.element);
    });
  }

  /** How many pixels of rows pass for each pixel scrolled. */
  get #speed() {
    const [height, view] = [this.count * ROW_HEIGHT, this.element.clientHeight];
    return height > TALLEST ? (height - view) / (TALLEST - view) : 1;
  }

  /** The pixels of rows above the view. */
  get top() {
    return this.element.scrollTop * this.#speed;
  }

  set top(pixels) {
    this.element.scrollTop = pixels / this.#speed;
    this.draw();
  }

  get isAtEnd() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight < ROW_HEIGHT;
  }

  /**
   * Draws the list anew.
   * @param {number} count
   * @param {string} [whyEmpty]
   */
  reset(count, whyEmpty = "") {
    this.count = count;
    this.body.style.height = `${Math.min(count * ROW_HEIGHT, TALLEST)}px`;
    attrs(this.element, { "aria-rowcount": count });
    fill(this.empty, count === 0 && whyEmpty);
    this.#drawn.clear();
    this.draw();
  }

  draw() {
    const MARGIN = 6;
    const [top, shift] = [this.top, this.element.scrollTop - this.top];
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - MARGIN);
    const end = Math.min(
      this.count,
      Math.ceil((top + Math.min(this.element.clientHeight, innerHeight)) / ROW_HEIGHT) + MARGIN,
    );
    const drawn = new Map();
    let awaited;
    for (let position = first; position < end; position++) {
      const row = this.#drawn.get(position) ?? this.options.render(position);
      if (row instanceof Promise) {
        awaited = row;
        continue;
      }
      row.style.top = `${position * ROW_HEIGHT + shift}px`;
      attrs(row, { role: "row", "aria-rowindex": position + 1, "aria-selected": position === this.selected });
      for (const cell of row.children) cell.role = "gridcell";
      drawn.set(position, row);
    }
    // Rows that stay are left in place, so that a click or a focus on one survives.
    const rows = [...drawn.values()];
    for (const row of [...this.body.children]) if (!rows.includes(row)) row.remove();
    for (const [index, row] of rows.entries()) {
      if (this.body.children[index] !== row) this.body.insertBefore(row, this.body.children[index]);
    }
    this.#drawn = drawn;
    awaited?.then(() => this.draw());
    this.options.drawn?.(Math.floor(top / ROW_HEIGHT));
  }

  /**
   * Selects a row and brings it into view: to the middle if it was far away.
   * @param {number} position
   */
  select(position) {
    this.selected = position;
    const [y, view, slack] = [position * ROW_HEIGHT, this.element.clientHeight, this.#speed > 1 ? this.#speed : 0];
    const nearest = Math.min(Math.max(this.top, y + ROW_HEIGHT - view + slack), y - slack);
    if (position >= 0) this.top = Math.abs(nearest - this.top) > 2 * ROW_HEIGHT ? y - view / 2 : nearest;
    this.draw();
  }

  /**
   * The position that a movement key leads to.
   * @param {string} key
   */
  step(key) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number>} */
    const moves = {
      j: 1,
      ArrowDown: 1,
      k: -1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    return Math.min(Math.max(this.selected + moves[key], 0), this.count - 1);
  }
}

const MOVEMENT_KEYS = ["j", "k", "ArrowDown", "ArrowUp", "PageDown", "PageUp", "Home", "End"];
