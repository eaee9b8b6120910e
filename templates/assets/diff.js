// The diff page: two aligned columns, with equal stretches folded.

/**
 * A row: the line that each side's step is on, or a folded stretch of lines.
 * @typedef {{a: number, b: number, stretch?: number[]}} DiffEntry
 */

/** @type {Record<string, string>} */
const MATCH_SIGNS = { same: "=", changed: "≠", only_a: "−", only_b: "+" };

/** @param {DiffData} data */
async function diffPage(data) {
  /** @type {Table<LineRow>} */
  const lines = new Table(data.lines);
  const [currentView, job, unfolded] = [state.tabs(apply), new Job(), new Set()];
  /** @type {DiffEntry[]} */
  let entries = [];
  const isByIndex = () => currentView() === "index";
  /** An entry's number in the URL and on its row. */
  const number = (/** @type {number} */ position) => (isByIndex() ? position : entries[position].a) + 1;

  /** @param {DiffEntry} entry */
  function steps({ a, b }) {
    const [first, second] = [lines.at(a), lines.at(b)];
    const byIndex = !first ? "only_b" : !second ? "only_a" : first.same_by_index ? "same" : "changed";
    return {
      a: first?.a ?? null,
      b: second?.b ?? null,
      kind: isByIndex() ? byIndex : (first?.kind ?? ""),
      suspect: second?.suspect,
    };
  }

  /** @param {number} position */
  function render(position) {
    const entry = entries[position];
    if (entry.stretch)
      return el("div", "row stretch", el("div", "grow", plural(entry.stretch[1] - entry.stretch[0], "equal step")));
    const missing = [entry.a, entry.b].find((line) => line >= 0 && !lines.at(line));
    if (missing !== undefined) return lines.load(missing);
    const { a, b, kind, suspect } = steps(entry);
    const side = (/** @type {StepCells | null} */ step, /** @type {Child} */ tag = null) =>
      step
        ? el(
            "div",
            "name",
            ...stepLine(step[1], step[2], step[3], step[4]),
            tag,
            el("span", "status wide", duration(step[5])),
          )
        : el("div", "name absent");
    const gutter = attrs(el("div", "gutter", number(position), el("b", "", MATCH_SIGNS[kind])), {
      "aria-label": `${number(position)}, ${kind.replace("_", " ")}`,
    });
    return el(
      "div",
      `row ${kind}`,
      gutter,
      side(a),
      side(b, suspect === 1 ? pill("likely cause", "error") : !!suspect && pill("suspect")),
    );
  }

  /** @param {number} position */
  async function open(position) {
    const entry = entries[position];
    if (entry.stretch) {
      unfolded.add(entry.stretch);
      return apply();
    }
    state.set({ line: number(position) });
    await Promise.all([entry.a, entry.b].map((line) => line >= 0 && lines.get(line)));
    const { a, b } = steps(entry);
    await showBothSides([a, b], data, close);
    list.select(position);
  }

  function close() {
    state.set({ line: "" });
    list.select(-1);
    closePanel();
  }

  async function layOut() {
    if (isByIndex()) {
      /** @type {number[][]} */
      const [a, b] = [[], []];
      await lines.scan((line, index) => {
        if (line.a) a.push(index);
        if (line.b) b.push(index);
      });
      return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => ({
        a: a[index] ?? -1,
        b: b[index] ?? -1,
      }));
    }
    const wanted = Number(state.get("line")) - 1;
    const isFolded = (/** @type {number[]} */ stretch) =>
      !state.get("all") && !unfolded.has(stretch) && !(stretch[0] <= wanted && wanted < stretch[1]);
    const folds = new Map(data.stretches.filter(isFolded).map((stretch) => [stretch[0], stretch]));
    const laidOut = [];
    for (let line = 0; line < lines.count; line = folds.get(line)?.[1] ?? line + 1)
      laidOut.push({ a: line, b: line, stretch: folds.get(line) });
    return laidOut;
  }

  async function apply() {
    const signal = job.restart();
    const laidOut = await layOut();
    if (signal.aborted) return;
    entries = laidOut;
    list.reset(entries.length, "Neither run has any steps.");
    const line = Number(state.get("line")) - 1;
    const position = isByIndex() ? (line < entries.length ? line : -1) : entries.findIndex(({ a }) => a === line);
    if (position >= 0 && position !== list.selected) await open(position);
  }

  /** @param {string} key */
  function move(key) {
    const position = list.step(key);
    if (entries[position]?.stretch) list.select(position);
    else if (position >= 0) open(position);
  }

  async function nextDifference() {
    for (let position = list.selected + 1; position < entries.length; position++) {
      const entry = entries[position];
      await Promise.all([entry.a, entry.b].map((line) => line >= 0 && lines.get(line)));
      if (steps(entry).kind !== "same") return open(position);
    }
  }

  const list = new VirtualList({ role: "grid", label: "Steps", render, open });
  fill(byId("lines"), list.element, list.empty);
  shortcuts.push(
    { keys: MOVEMENT_KEYS, help: "Next or previous row", act: move },
    { keys: ["e"], help: "Next difference", act: nextDifference },
    { keys: ["Escape"], help: "Close the details", act: close },
  );
  keepsakes.set("lines", { save: () => list.top, restore: (top) => (list.top = top) });
  state.bind("all", apply);
  addEventListener("hashchange", apply);
  if (!location.hash && data.lead !== null && innerWidth > 760) state.set({ line: data.lead + 1 });
  await apply();
}

/**
 * @param {(StepCells | null)[]} steps
 * @param {DiffData} data
 * @param {() => void} close
 */
async function showBothSides(steps, data, close) {
  const signal = panelJob.restart();
  const load = async (/** @type {StepCells | null} */ step, /** @type {number} */ side) => {
    const { fresh, own } = await loadConversation(step?.[6] ?? [], data.chunks[side]);
    return [...fresh, ...own].filter(({ role }) => role !== "system");
  };
  const bodies = await Promise.all(steps.map(load));
  if (signal.aborted) return;
  const heads = steps.map((step, side) => {
    const letter = "AB"[side];
    if (!step) return el("p", "name status", `${letter} has no such step.`);
    return el(
      "p",
      "name",
      ...stepLine(step[1], step[2], step[3], step[4]),
      link(spanLink(data.pages[side], step[0]), `Open in ${letter}`),
    );
  });
  const sections = [...new Set(bodies.flat().map(partTitle))].slice(0, 6).flatMap((title) => {
    const texts = bodies.map((parts) =>
      parts
        .filter((part) => partTitle(part) === title)
        .map(partText)
        .join("\n\n"),
    );
    const blocks = steps.every(Boolean) ? markedPair(texts) : texts.map((text) => plainText(text, { limit: 6000 }));
    const note = texts[0] === texts[1] ? " (same)" : "";
    return blocks.map((block, side) =>
      el("div", "part", texts[side] && el("p", "role", title + note), texts[side] && block),
    );
  });
  const empty = sections.length === 0 && el("p", "empty", "There is no text for this step.");
  fill(
    byId("panel"),
    attrs(button("×", close, "quiet close"), { "aria-label": "Close" }),
    el("div", "both", ...heads, ...sections),
    empty,
  ).hidden = false;
}
