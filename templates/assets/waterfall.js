// The waterfall: one line a span, with folding and filters.

const ANCESTOR = 1;
const MATCH = 2;

/** @param {SpanRow} span */
function spanLabel({ kind, label, turn, step, depth }) {
  if (label === "turn" && kind === "turn" && depth === 1) return `turn ${turn}`;
  return label === "step" && kind === "step" ? `step ${step}` : label;
}

class Waterfall {
  /**
   * Each folded row, with the row after its last descendant.
   * @type {Map<number, number>}
   */
  folded = new Map();
  /**
   * For each row, MATCH, ANCESTOR or 0; null with no filter.
   * @type {Uint8Array | null}
   */
  marks = null;
  /**
   * The rows that are shown; all of them if null.
   * @type {Int32Array | null}
   */
  shown = null;
  selected = -1;
  #job = new Job();
  #filter = "";

  /**
   * @param {RunData} data
   * @param {Table<SpanRow>} spans
   * @param {{picked: (row: number) => unknown, inView: (times: number[]) => void}} on
   */
  constructor(data, spans, on) {
    this.data = data;
    this.spans = spans;
    this.axis = el("div", "track axis");
    this.list = new VirtualList({
      role: "treegrid",
      label: "Spans",
      render: (position) => this.#render(this.row(position)),
      open: (position, target) =>
        target.closest(".twisty") ? this.fold(this.row(position)) : on.picked(this.row(position)),
      drawn: (top) => on.inView(this.#describeView(top)),
    });
    const heading = (/** @type {string[]} */ [classes, title]) => el("div", classes, title);
    const figures = [
      ["num", "Duration"],
      ["num wider", "Self"],
      ["num wide", "Tokens"],
      ["num", "Cost"],
    ].map(heading);
    const head = attrs(el("div", "head", el("div", "name", "Span"), this.axis, ...figures), { "aria-hidden": true });
    this.element = el("div", "view waterfall", head, this.list.element, this.list.empty);
    keepsakes.set("waterfall", { save: () => this.#save(), restore: (saved) => this.#restore(saved) });
    byId("cancel").addEventListener("click", () => {
      this.#job.cancel();
      this.#report(`Stopped at ${plural(this.#matches(), "match")}`, false);
    });
  }

  /** @param {number} position */
  row(position) {
    return this.shown ? this.shown[position] : position;
  }

  /** @param {number} row */
  position(row) {
    return this.shown ? this.shown.indexOf(row) : row;
  }

  /** @param {number} row */
  #render(row) {
    const span = this.spans.at(row);
    if (!span) return this.spans.load(row);
    const [isParent, isFolded, attempt] = [span.end > row + 1, this.folded.has(row), span.call?.[2] ?? 0];
    const twisty = el("span", isParent ? `twisty${isFolded ? "" : " open"}` : "leaf");
    twisty.style.marginLeft = `${Math.min(span.depth, 14) * 14}px`;
    const target = span.kind === "echo" ? "same request, counted once" : span.target;
    const name = el(
      "div",
      "name",
      twisty,
      ...stepLine(span.kind, spanLabel(span), target, span.state),
      attempt > 1 && pill(`attempt ${attempt}`),
    );
    name.title = [span.target, span.error].filter(Boolean).join("\n");
    const [about, isUnknown] = [span.inferred ? "~" : "", span.kind === "model" && span.tokens === null];
    const cells = [
      el("div", "num", about + duration(span.duration)),
      el("div", "num wider", span.kind === "session" || span.kind === "virtual" ? "" : duration(span.self_time)),
      el("div", "num wide", isUnknown ? "–" : tokensOf(span)),
      el("div", "num", isUnknown ? "–" : costOf(span)),
    ];
    const classes = `row ${span.kind} is-${span.state || "fine"}${this.marks?.[row] === ANCESTOR ? " dimmed" : ""}`;
    const element = attrs(el("div", classes, name, this.#bar(span), ...cells), {
      "aria-level": span.depth + 1,
      "data-span": span.id,
    });
    return isParent ? attrs(element, { "aria-expanded": !isFolded }) : element;
  }

  /** @param {SpanRow} span */
  #bar(span) {
    const [start, end, ...turn] = span.bar;
    const [from, to] = Strip.zoom() ?? turn;
    if (span.duration === null || to <= from) return el("div", "track");
    const percent = (/** @type {number} */ time) => Math.min(Math.max((time - from) / (to - from), 0), 1) * 100;
    const threshold = state.get("slow") ? Number(state.get("slow")) * 1e6 : Math.max(5e6, (turn[1] - turn[0]) / 3);
    const isSlow = (span.self_time ?? 0) >= threshold && (span.kind !== "turn" || state.get("slow"));
    const bar = el("div", isSlow ? "span slow" : "span");
    bar.style.left = `min(${percent(start)}%, 100% - 2px)`;
    bar.style.width = `${percent(end) - percent(start)}%`;
    const wait = span.call?.[4];
    if (wait)
      bar.appendChild(el("div", "wait")).style.width =
        `${((percent(start + wait) - percent(start)) / (percent(end) - percent(start))) * 100}%`;
    return el("div", "track", bar);
  }

  /**
   * Labels the axis for the turn at the top, and returns the time that the rows in view cover.
   * @param {number} top
   */
  #describeView(top) {
    const positions = Array.from(
      { length: Math.min(Math.ceil(this.list.element.clientHeight / ROW_HEIGHT), 200) },
      (_, index) => top + index,
    );
    const spans = positions.flatMap(
      (position) => (position < this.list.count && this.spans.at(this.row(position))) || [],
    );
    const span = spans.find(({ depth }) => depth > 0) ?? spans[0];
    const zoom = Strip.zoom();
    const [from, to] = zoom ?? [0, span ? span.bar[3] - span.bar[2] : 0];
    const name = !zoom && span?.turn ? `turn ${span.turn}: ` : "";
    fill(
      this.axis,
      ...(to > from
        ? [name + duration(from), duration((from + to) / 2), duration(to)].map((tick) => el("span", "", tick))
        : []),
    );
    const leaves = spans.filter(({ kind }) => kind === "model" || kind === "tool" || kind === "other");
    const isAll = this.list.count * ROW_HEIGHT <= this.list.element.clientHeight;
    return isAll
      ? [0, 0]
      : [Math.min(...leaves.map(({ bar }) => bar[0])), Math.max(...leaves.map(({ bar }) => bar[1]))];
  }

  /** Works out which rows are shown, and draws them. */
  layout() {
    const { marks, folded, spans } = this;
    this.shown = null;
    if (marks || folded.size > 0) {
      const shown = new Int32Array(spans.count);
      let count = 0;
      for (let row = 0; row < spans.count; row = (folded.size > 0 && folded.get(row)) || row + 1) {
        if (!marks || marks[row]) shown[count++] = row;
      }
      this.shown = shown.subarray(0, count);
    }
    this.list.selected = this.position(this.selected);
    this.list.reset(this.shown?.length ?? spans.count, byId("cancel").hidden ? "No span matches these filters." : "");
    byId("fold").textContent = folded.size > 0 ? "Unfold all" : "Fold all";
  }

  /** @param {number} row */
  fold(row, shouldFold = !this.folded.has(row)) {
    const end = this.spans.at(row)?.end ?? 0;
    if (shouldFold && end > row + 1) this.folded.set(row, end);
    else this.folded.delete(row);
    this.layout();
  }

  async foldAll() {
    if (this.folded.size > 0) this.folded.clear();
    else
      await this.spans.scan(({ depth, end }, row) => void (depth === 1 && end > row + 1 && this.folded.set(row, end)));
    this.layout();
  }

  /**
   * Selects a row, unfolding what hides it.
   * @param {number} row
   */
  select(row) {
    this.selected = row;
    const hiding = [...this.folded].filter(([start, end]) => start < row && row < end);
    for (const [start] of hiding) this.folded.delete(start);
    if (hiding.length > 0) this.layout();
    this.list.select(this.position(row));
  }

  #matches() {
    return this.marks?.reduce((count, mark) => count + (mark === MATCH ? 1 : 0), 0) ?? 0;
  }

  /**
   * @param {string} text
   * @param {boolean} isWorking
   */
  #report(text, isWorking) {
    byId("status").textContent = text;
    byId("cancel").hidden = !isWorking;
    this.layout();
  }

  /** Applies the URL's filters. Matches appear as they are found, with their ancestors. */
  async filter() {
    const [errors, slow, by, query, zoomed] = ["errors", "slow", "by", "q", "zoom"].map(state.get);
    const filter = JSON.stringify([errors, slow, by, query, zoomed]);
    if (this.#filter === filter) return;
    this.#filter = filter;
    const [signal, zoom] = [this.#job.restart(), Strip.zoom()];
    const marks = errors || slow || query || zoom ? new Uint8Array(this.spans.count) : null;
    this.marks = marks;
    if (!marks) return this.#report("", false);
    this.folded.clear();
    let reported = performance.now();
    const progress = (/** @type {number} */ share) => {
      if (performance.now() - reported < 150) return;
      this.#report(`${plural(this.#matches(), "match")} so far, ${Math.round(share * 100)}%`, true);
      reported = performance.now();
    };
    const mark = (/** @type {number} */ row) => {
      for (let above = this.spans.at(row)?.parent ?? 0; !marks[above]; above = this.spans.at(above)?.parent ?? 0)
        marks[above] = ANCESTOR;
      marks[row] = MATCH;
    };
    // The rows that would match if their text did, by id.
    const [pattern, undecided] = [queryPattern(query), new Map()];
    const visit = (/** @type {SpanRow} */ span, /** @type {number} */ row) => {
      if (errors && !span.error) return;
      if (slow && !(((by ? span.duration : span.self_time) ?? -1) >= Number(slow) * 1e6)) return;
      if (zoom && (span.bar[1] < zoom[0] || span.bar[0] > zoom[1])) return;
      if (!query || span.id === query || pattern.test(`${span.label} ${span.target} ${span.error}`)) mark(row);
      else if (span.body.length > 0) undecided.set(span.id, row);
    };
    await this.spans.scan(visit, { signal, progress: (share) => progress(query ? share / 2 : share) });
    const found = (/** @type {Part} */ { span }) => undecided.has(span) && mark(undecided.get(span));
    const names = undecided.size > 0 && !signal.aborted ? [...new Set(this.data.chunks.map(([name]) => name))] : [];
    await searchChunks(names, query, { signal, found, progress: (share) => progress(0.5 + share / 2) });
    if (!signal.aborted) this.#report(plural(this.#matches(), "match"), false);
  }

  /** Rows may be added anywhere while a run grows, so places are kept by id. */
  #save() {
    const id = (/** @type {number} */ row) => this.spans.at(row)?.id;
    const { top, isAtEnd } = this.list;
    return {
      isAtEnd,
      anchor: id(this.row(Math.floor(top / ROW_HEIGHT))),
      offset: top % ROW_HEIGHT,
      folded: [...this.folded.keys()].slice(0, 5000).map(id),
    };
  }

  /** @param {{isAtEnd: boolean, anchor: string, offset: number, folded: string[]}} saved */
  async #restore({ isAtEnd, anchor, offset, folded }) {
    const wanted = new Set(folded);
    if (wanted.size > 0)
      await this.spans.scan(({ id, end }, row) => void (wanted.has(id) && this.folded.set(row, end)));
    this.layout();
    this.list.top = isAtEnd
      ? this.list.count * ROW_HEIGHT
      : this.position(await this.spans.scan(({ id }) => id === anchor)) * ROW_HEIGHT + offset;
  }
}
