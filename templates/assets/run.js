// The run page: its views, its selection and its keys.

/** @param {RunData} data */
async function runPage(data) {
  /** @type {Table<SpanRow>} */
  const spans = new Table(data.spans);
  const strip = data.strip && new Strip(data.strip, { zoomed: apply, picked: pick });
  const inView = (/** @type {number[]} */ times) => {
    byId("zoom").hidden = !strip || !(times[1] > times[0]);
    if (strip) Object.assign(strip, { inView: times }).draw();
  };
  const waterfall = new Waterfall(data, spans, { picked: pick, inView });
  const [transcript, calls, costs] = [
    new Transcript(data, spans, pick),
    callsView(spans, pick),
    new Costs(data, spans, pick),
  ];
  /** @type {Record<string, {element: HTMLElement, show: () => unknown}>} */
  const views = {
    waterfall: { element: waterfall.element, show: () => waterfall.layout() },
    transcript: { element: transcript.element, show: () => transcript.showFrom(Math.max(waterfall.selected, 0)) },
    calls: { element: calls.element, show: () => calls.grid.update() },
    cost: { element: costs.element, show: () => costs.show() },
  };
  const [currentView, search] = [state.tabs(apply), new Job()];

  /** Brings the page in line with the URL. */
  async function apply() {
    const view = views[currentView()];
    byId("filters").className = view === views.waterfall ? "filters" : "filters off";
    byId("unzoom").hidden = !Strip.zoom();
    strip?.draw();
    if (!view.element.isConnected) {
      fill(byId("views"), view.element);
      await view.show();
    }
    await waterfall.filter();
    if (waterfall.selected >= 0) waterfall.list.select(waterfall.position(waterfall.selected));
  }

  /** @param {Record<string, string>} changes */
  function change(changes) {
    state.set(changes);
    return apply();
  }

  /** Selects the span or turn that the URL names. */
  async function follow() {
    const [id, turn, signal] = [state.get("span"), Number(state.get("turn")), search.restart()];
    if (!id && !turn) return deselect();
    const isMeant = (/** @type {SpanRow} */ span) =>
      id ? span.id.toLowerCase() === id.toLowerCase() : span.turn === turn;
    const row = await spans.scan(isMeant, {
      signal,
      progress: (share) => fill(byId("status"), `Finding the span… ${Math.round(share * 100)}%`),
    });
    if (signal.aborted) return;
    if (!waterfall.marks || row < 0) fill(byId("status"), row < 0 && "The linked span is not in this run");
    if (row < 0) return;
    await pick(row);
    if (transcript.element.isConnected) await transcript.showFrom(row);
    byId("work").scrollIntoView({ block: "nearest" });
  }

  /** @param {number} row */
  async function pick(row) {
    const span = await spans.get(row);
    state.set({ span: span.id, turn: "" });
    // Filters give way to a span that they hide, unless the page is only reloading itself.
    if (waterfall.marks && !waterfall.marks[row] && waterfall.element.isConnected && !state.get("resume")) {
      location.replace(state.url({ errors: "", slow: "", q: "", zoom: "" }));
    }
    const details = showDetails(span, data, deselect);
    waterfall.select(row);
    await details;
  }

  function deselect() {
    state.set({ span: "" });
    waterfall.select(-1);
    closePanel();
  }

  /** @param {string} key */
  function move(key) {
    const grid = [calls.grid, costs.grid].find(({ list }) => list.element.isConnected);
    const list = grid?.list ?? waterfall.list;
    if (transcript.element.isConnected) transcript.element.scrollBy(0, /j|Down|End/.test(key) ? 120 : -120);
    else if (list.count > 0) list.options.open(list.step(key), list.element);
  }

  /** @param {string} key */
  function foldOrClimb(key) {
    const [row, span] = [waterfall.selected, spans.at(waterfall.selected)];
    if (!span) return;
    if (key === "ArrowLeft" && (span.end === row + 1 || waterfall.folded.has(row))) pick(span.parent);
    else waterfall.fold(row, key === "ArrowLeft");
  }

  async function nextError() {
    const isError = (/** @type {SpanRow} */ { error }) => error !== "";
    const later = await spans.scan(isError, { from: waterfall.selected + 1 });
    const row = later < 0 ? await spans.scan(isError) : later;
    if (row >= 0) pick(row);
    else fill(byId("status"), "This run has no errors");
  }

  shortcuts.push(
    { keys: MOVEMENT_KEYS, help: "Next or previous row", act: move },
    { keys: ["ArrowLeft", "ArrowRight"], help: "Fold or unfold", act: foldOrClimb },
    { keys: ["e"], help: "Next error", act: nextError },
    { keys: ["/"], help: "Search this run", act: () => change({ view: "" }).then(() => byId("q").focus()) },
    { keys: ["Escape"], help: "Close the details", act: deselect },
  );
  for (const id of ["q", "errors", "slow", "by"]) state.bind(id, apply);
  byId("fold").addEventListener("click", () => waterfall.foldAll());
  byId("zoom").addEventListener("click", () => change({ zoom: strip?.inView.join("-") ?? "" }));
  byId("unzoom").addEventListener("click", () => change({ zoom: "" }));
  // These links name the page too, so that they can be copied. Following one should not load it again.
  byId("findings").addEventListener("click", (event) => {
    const id = event.target instanceof HTMLAnchorElement && event.target.dataset.span;
    if (!id) return;
    event.preventDefault();
    location.hash = spanLink("", id);
  });
  addEventListener("hashchange", () => apply().then(follow));
  keepsakes.set("panel", { save: () => byId("panel").scrollTop, restore: (top) => (byId("panel").scrollTop = top) });
  showNotes(data.notes);
  await Promise.all([apply().then(follow), showRelated(data)]);
}

/**
 * What the rest of the batch has to say about this run.
 * @param {RunData} data
 */
async function showRelated({ key }) {
  const version = new URLSearchParams(location.search).has("v") ? `?${Date.now()}` : "";
  /** @type {Related | undefined} */
  const related = JSON.parse(await loadText(key[0], `related/${key[0]}.js${version}`))[key];
  if (!related) return;
  fill(
    byId("related"),
    ...related.links.map(([relation, name, page]) => attrs(link(page, `${relation} ${name}`), { title: name })),
  );
  const [suspect] = related.suspects;
  if (!suspect) return;
  // Held against passing runs, the cause is surer than what the run alone can tell.
  const step = attrs(link(spanLink(document.body.dataset.page ?? "", suspect.span_id), "Show step"), {
    "data-span": suspect.span_id,
  });
  const evidence = el("span", "evidence", sentence(suspect.evidence));
  fill(
    byId("blame"),
    el("b", "", `Likely failed on the ${suspect.side} side`),
    el("span", "", sentence(suspect.reason), " ", evidence, " ", step),
  );
}
