// The index: its tables, and the search across all runs.

/**
 * A table in a section with a text filter and, maybe, a choice of kind.
 * @template R
 * @param {string} name
 * @param {Table<R>} table
 * @param {Column<R>[]} columns
 * @param {{text: (row: R) => string, isKind?: (row: R, kind: string) => boolean, page?: (row: R) => string,
 *   usual?: number}} how
 */
function section(name, table, columns, { text, isKind, page, usual }) {
  const open = (/** @type {R} */ row) => page && location.assign(root + page(row));
  const status = (/** @type {string} */ words) => fill(byId(`${name}-status`), words);
  const grid = new Grid({
    name,
    host: byId(name),
    table,
    columns,
    open,
    usual,
    whyEmpty: "Nothing matches this filter.",
    status,
  });
  const update = () => {
    const [query, kind] = [state.get(`${name}-q`), state.get(`${name}-kind`)];
    const pattern = queryPattern(query);
    grid.test = query || kind ? (row) => (isKind?.(row, kind) ?? true) && pattern.test(text(row)) : null;
    return grid.update();
  };
  for (const control of ["q", "kind"]) state.bind(`${name}-${control}`, update);
  return { grid, update };
}

/** @param {RunRow} run */
function startOf({ start }) {
  return start ? new Date(start).toISOString().slice(0, 16).replace("T", " ") : "no clock";
}

/** @param {RunRow} run */
function diffLinks({ id, baseline, diffs, unpaired }) {
  const links = diffs.map(([name, page], index) =>
    attrs(link(page, index === 0 ? "diff" : index + 1), { title: `Diff with ${name}` }),
  );
  if (links.length > 0 || !unpaired) return links;
  const argument = (/** @type {string} */ run, /** @type {unknown} */ isBaseline) =>
    `'${isBaseline ? "BASELINE" : "INPUT"}#${run.replace(/[^\w.:-].*/s, "")}'`;
  const command = `tracesite diff ${argument(...unpaired)} ${argument(id, baseline)}`;
  return attrs(
    copyButton("Command", () => command),
    { title: `This pair has no page. With your folder's path, run: ${command}` },
  );
}

/**
 * @param {Table<RunRow>} table
 * @param {number} usual
 */
function runsSection(table, usual) {
  /** @type {(title: string, classes: string, key: (run: RunRow) => number | null, cell: (run: RunRow) => string) => Column<RunRow>} */
  const figure = (title, classes, key, cell) => ({ title, classes, key, cell: (run) => cell(run) || "–" });
  const name = (/** @type {RunRow} */ run) => [
    attrs(link(run.page, run.name), { title: `${run.name}\n${run.file}` }),
    !!run.baseline && pill("baseline"),
    isRunning(run.page) && pill("running", "live"),
    run.findings.length > 0 &&
      attrs(el("span", "target wide", run.findings.join(", ")), { title: run.findings.join(", ") }),
  ];
  /** @type {Column<RunRow>[]} */
  const columns = [
    { title: "Run", classes: "grow double", key: (run) => run.name.toLowerCase(), cell: name },
    {
      title: "Verdict",
      classes: "small",
      key: (run) => run.verdict,
      cell: ({ verdict }) => (verdict === "unscored" ? "–" : pill(verdict)),
    },
    {
      title: "Models",
      classes: "grow wider soft",
      key: (run) => run.models,
      cell: (run) => el("span", "", run.models),
    },
    { title: "Started", classes: "date wider soft", key: (run) => run.start || null, cell: startOf },
    figure(
      "Time",
      "num wide",
      (run) => run.active,
      (run) => duration(run.active),
    ),
    figure(
      "Calls",
      "num tiny wide",
      (run) => run.model_calls,
      (run) => grouped(run.model_calls),
    ),
    figure(
      "Tools",
      "num tiny wide",
      (run) => run.tool_calls,
      (run) => grouped(run.tool_calls),
    ),
    figure(
      "Errors",
      "num tiny wide",
      (run) => run.errors,
      (run) => grouped(run.errors),
    ),
    figure("Tokens", "num wide", (run) => run.tokens, tokensOf),
    figure("Cost", "num", (run) => run.usd, costOf),
    { title: "Diffs", classes: "diffs", cell: diffLinks },
  ];
  const text = (/** @type {RunRow} */ run) =>
    [run.name, run.id, run.task, run.file, run.models, startOf(run), ...run.findings].join(" ");
  /** @type {(run: RunRow, kind: string) => boolean} */
  const isKind = (run, kind) =>
    run.baseline ? kind === "baseline" : kind === "errors" ? run.errors > 0 : !kind || run.verdict === kind;
  return section("runs", table, columns, { text, isKind, usual, page: (run) => run.page });
}

/** @param {Table<TaskRow>} table */
function tasksSection(table) {
  const change = (/** @type {TaskRow} */ { usd_before: before, usd_after: after }) =>
    before === null || after === null ? null : after - before;
  /** @type {Column<TaskRow>[]} */
  const columns = [
    {
      title: "Task",
      classes: "grow",
      key: (task) => task.name,
      cell: (task) => attrs(link(task.page, task.name), { title: task.name }),
    },
    { title: "Change", classes: "medium", key: (task) => task.change, cell: (task) => pill(task.change) },
    { title: "Passed", classes: "medium", cell: (task) => `${task.before} → ${task.after}` },
    {
      title: "Likely cause",
      classes: "grow triple wide",
      key: (task) => task.reason || null,
      cell: (task) => attrs(sentence(task.reason), { title: task.reason }),
    },
    { title: "Cost", classes: "num wide", key: (task) => task.usd_after, cell: (task) => dollars(task.usd_after) },
    {
      title: "Change in cost",
      classes: "num roomy wide",
      key: change,
      cell: (task) => ((change(task) ?? 0) > 0 ? "+" : "") + dollars(change(task)),
    },
  ];
  return section("tasks", table, columns, {
    text: (task) => `${task.name} ${task.reason}`,
    isKind: (task, kind) => !kind || task.change === kind,
    page: (task) => task.page,
  });
}

/** @param {Table<FileRow>} table */
function filesSection(table) {
  const titled = (/** @type {string} */ text) => attrs(el("span", "", text), { title: text });
  /** @type {Column<FileRow>[]} */
  const columns = [
    { title: "File", classes: "grow", key: (row) => row.file, cell: (row) => titled(row.file) },
    { title: "Outcome", classes: "medium", key: (row) => row.outcome, cell: (row) => pill(row.outcome) },
    { title: "Why", classes: "grow", key: (row) => row.message, cell: (row) => titled(row.message) },
  ];
  return section("files", table, columns, { text: (row) => `${row.file} ${row.message}` });
}

/** @typedef {{name: string, page: string, role: string, excerpt: string}} Hit */

/**
 * Returns the function that runs the URL's search.
 * @param {Table<RunRow>} runs
 * @param {Table<SearchRow>} places
 */
function batchSearch(runs, places) {
  const MOST_HITS = 20000;
  /** @type {Hit[]} */
  const hits = [];
  /** @type {Column<Hit>[]} */
  const columns = [
    { title: "Run", classes: "grow", cell: (hit) => attrs(link(hit.page, hit.name), { title: hit.name }) },
    { title: "In", classes: "medium soft wide", cell: (hit) => hit.role },
    {
      title: "Text",
      classes: "grow triple",
      cell: (hit) => el("span", "", ...highlighted(hit.excerpt, state.get("search").trim())),
    },
  ];
  const grid = new Grid({
    name: "hits",
    host: byId("hits"),
    table: Table.of(hits),
    columns,
    open: (hit) => location.assign(root + hit.page),
    whyEmpty: "",
  });
  const job = new Job();
  const report = (/** @type {string} */ words, isWorking = false) => {
    fill(byId("search-status"), `${plural(hits.length, "hit")}${words}`);
    byId("cancel").hidden = !isWorking;
    if (hits.length !== grid.list.count || hits.length === 0) grid.update();
  };
  const stop = () => {
    job.cancel();
    report("; stopped early");
  };
  byId("cancel").addEventListener("click", stop);
  let searched = "";

  return async () => {
    const query = state.get("search").trim();
    if (searched === query) return;
    searched = query;
    const [signal, pattern, seen] = [job.restart(), queryPattern(query), new Set()];
    byId("results").hidden = !query;
    hits.length = 0;
    if (!query) return;
    report("", true);
    await runs.scan(
      ({ id, name, page }) =>
        void (
          id.toLowerCase().includes(query.toLowerCase()) &&
          query.length >= 6 &&
          hits.push({ name, page, role: "run id", excerpt: id })
        ),
      { signal },
    );
    /** @type {Map<string, number[]>} */
    const owners = new Map();
    /** @type {(row: SearchRow, run: number) => void} */
    const own = ({ chunks }, run) => {
      for (const [name, slot] of chunks) owners.set(`${name} ${slot}`, [...(owners.get(`${name} ${slot}`) ?? []), run]);
    };
    await places.scan(own, { signal });
    /** @type {(part: Part, index: number) => void} */
    const note = ({ span, role, text }, index) => {
      const [run, key, at] = [runs.at(index), `${index} ${span}`, text.search(pattern)];
      if (!run || seen.has(key) || places.at(index)?.dropped.includes(span) || signal.aborted) return;
      seen.add(key);
      // A slice would keep its whole chunk in memory.
      const excerpt =
        at < 0
          ? span
          : (at > 30 ? "…" : "") +
            [...text.slice(Math.max(at - 30, 0), at + 200)].map((c) => (c < " " ? " " : c)).join("");
      hits.push({
        name: run.name,
        page: spanLink(run.page, span) + (at < 0 ? "" : `&q=${encodeURIComponent(query)}`),
        role: at < 0 ? "span id" : role,
        excerpt,
      });
      if (hits.length >= MOST_HITS) stop();
    };
    // Runs with the very same text share a chunk.
    const found = (/** @type {Part} */ part) => {
      for (const run of owners.get(`${part.chunk} ${part.slot}`) ?? []) note(part, run);
    };
    const names = [...new Set([...owners.keys()].map((key) => key.split(" ")[0]))];
    await searchChunks(names, query, {
      signal,
      found,
      progress: (share) => signal.aborted || report(` so far, ${Math.round(share * 100)}%`, true),
    });
    if (!signal.aborted) report(names.length > 0 ? "" : "; this site has no text to search");
  };
}

/** @param {IndexData} data */
async function indexPage(data) {
  /** @type {Table<RunRow>} */
  const table = new Table(data.runs);
  const runs = runsSection(table, data.batch);
  const sections = [
    runs,
    data.tasks && tasksSection(new Table(data.tasks)),
    data.files.count > 0 && filesSection(new Table(data.files)),
  ].flatMap((it) => it || []);
  const search = batchSearch(table, new Table(data.search));
  const apply = async () => {
    await Promise.all(sections.map(({ update }) => update()));
    byId(`${state.get("at")}-section`)?.scrollIntoView();
    state.set({ at: "" });
    search();
  };
  const move = (/** @type {string} */ key) => {
    const { list } = (sections.find(({ grid }) => grid.list.element.contains(document.activeElement)) ?? runs).grid;
    list.element.focus();
    list.select(list.step(key));
  };
  shortcuts.push(
    { keys: ["j", "k"], help: "Next or previous run; Enter opens it", act: move },
    { keys: ["/"], help: "Search all runs", act: () => byId("search").focus() },
  );
  for (const { grid } of sections) {
    grid.list.element.addEventListener("keydown", (event) => {
      if (!MOVEMENT_KEYS.includes(event.key) || event.key.length === 1) return;
      event.preventDefault();
      move(event.key);
    });
  }
  addEventListener("live", () => runs.grid.list.reset(runs.grid.list.count));
  state.bind("search", search);
  addEventListener("hashchange", apply);
  showNotes(data.notes);
  await apply();
}
