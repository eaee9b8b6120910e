// The run as a conversation. Entries differ in height, so a window of them slides as the reader scrolls.

class Transcript {
  static BATCH = 12;
  static MOST_ELEMENTS = 1300;
  #isBusy = false;
  #job = new Job();

  /**
   * @param {RunData} data
   * @param {Table<SpanRow>} spans
   * @param {(row: number) => unknown} picked
   */
  constructor(data, spans, picked) {
    this.data = data;
    this.spans = spans;
    this.picked = picked;
    this.entries = el("div", "entries");
    this.element = attrs(el("div", "view transcript", this.entries), {
      tabindex: 0,
      role: "region",
      "aria-label": "Transcript",
    });
    this.element.addEventListener("scroll", () => this.#extend(), { passive: true });
    keepsakes.set("transcript", { save: () => this.#save(), restore: (saved) => this.#restore(saved) });
    /** The rows that the window covers. */
    this.range = [0, 0];
  }

  /** @param {number} row */
  async showFrom(row) {
    this.#job.restart();
    [this.range, this.#isBusy] = [[row, row], false];
    fill(this.entries);
    await this.#extend();
    const first = this.#entries().find((entry) => Number(entry.dataset.row) >= row);
    if (first && row > 0) this.element.scrollTop = first.offsetTop - 8;
  }

  #entries() {
    return /** @type {HTMLElement[]} */ ([...this.entries.children]);
  }

  /** Adds entries at whichever end is near, until neither is. */
  async #extend() {
    if (this.#isBusy || !this.element.isConnected) return;
    const [signal, view, { range }] = [this.#job.restart(), this.element, this];
    this.#isBusy = true;
    for (let round = 0; round < 20 && !signal.aborted; round++) {
      const needsLater = range[1] < this.spans.count && view.scrollHeight - view.scrollTop - view.clientHeight < 600;
      if (!needsLater && !(range[0] > 0 && view.scrollTop < 300)) break;
      const added = await this.#next(needsLater, range);
      if (signal.aborted) return;
      const anchor = this.#entries().at(needsLater ? -1 : 0);
      const [offset, scrolled] = [anchor?.offsetTop ?? 0, view.scrollTop];
      if (needsLater) this.entries.append(...added);
      else this.entries.prepend(...added.reverse());
      this.#trim(needsLater, anchor);
      view.scrollTop = scrolled + (anchor?.offsetTop ?? 0) - offset;
    }
    this.#isBusy = false;
    if (this.entries.children.length === 0) fill(this.entries, el("p", "empty", "This run has no messages or calls."));
  }

  /**
   * @param {boolean} isLater
   * @param {number[]} range
   */
  async #next(isLater, range) {
    const entries = [];
    while (entries.length < Transcript.BATCH && (isLater ? range[1] < this.spans.count : range[0] > 0)) {
      const row = isLater ? range[1]++ : --range[0];
      const span = await this.spans.get(row);
      if (["session", "agent", "turn", "model", "tool"].includes(span.kind) || span.label === "reply")
        entries.push(this.#entry(span, row));
    }
    return Promise.all(entries);
  }

  /**
   * Drops entries from the far end, while they are well out of sight.
   * @param {boolean} fromStart
   * @param {HTMLElement | undefined} anchor
   */
  #trim(fromStart, anchor) {
    const entries = fromStart ? this.#entries() : this.#entries().reverse();
    for (const entry of entries) {
      const isFar =
        anchor && Math.abs(entry.offsetTop - anchor.offsetTop) - entry.offsetHeight > this.element.clientHeight + 1200;
      if (!isFar || this.entries.querySelectorAll("*").length < Transcript.MOST_ELEMENTS - 400) return;
      this.range[fromStart ? 0 : 1] = Number(entry.dataset.row) + (fromStart ? 1 : 0);
      entry.remove();
    }
  }

  /**
   * @param {SpanRow} span
   * @param {number} row
   */
  async #entry(span, row) {
    const { fresh, own } = await loadConversation(span.body, this.data.chunks);
    // Wrappers repeat what their calls hold, and messages repeat what tool spans hold.
    const isRepeat = (/** @type {Part} */ { role }) =>
      (this.data.has_tools && role.startsWith("tool ")) || (span.kind === "agent" && role !== "user");
    const parts = [...(span.kind === "model" ? fresh : []), ...own].filter(
      (part) => !isListing(part) && !isRepeat(part),
    );
    const target = parts.some(({ role }) => role === "user") && span.kind !== "model" ? "" : span.target;
    const figures = [span.duration !== null && duration(span.duration), tokensOf(span), costOf(span)]
      .filter(Boolean)
      .join(" · ");
    const head = fill(
      button("", () => this.picked(row), "entry-head"),
      ...stepLine(span.kind, spanLabel(span), target, span.state),
      el("span", "status", figures),
    );
    const content = await renderParts(parts, { limit: span.kind === "tool" ? 500 : 2400 });
    const entry = el(
      "article",
      `entry ${span.kind}${span.kind === "session" && row > 0 ? " nested" : ""}`,
      head,
      content,
    );
    return attrs(entry, { "data-row": row });
  }

  #save() {
    const view = this.element;
    const top = this.#entries().find((entry) => entry.offsetTop + entry.offsetHeight > view.scrollTop);
    const isAtEnd = this.range[1] === this.spans.count && view.scrollHeight - view.scrollTop - view.clientHeight < 30;
    return top && view.isConnected
      ? { isAtEnd, row: Number(top.dataset.row), offset: view.scrollTop - top.offsetTop }
      : null;
  }

  /** @param {{isAtEnd: boolean, row: number, offset: number} | null} saved */
  async #restore(saved) {
    if (!saved) return;
    await this.showFrom(saved.isAtEnd ? this.spans.count - 1 : saved.row);
    const entry = this.#entries().find(({ dataset }) => Number(dataset.row) === saved.row);
    this.element.scrollTop = saved.isAtEnd ? this.element.scrollHeight : (entry?.offsetTop ?? 0) + saved.offset;
  }
}
