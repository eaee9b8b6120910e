// The run's model calls, and its tokens and cost by model, turn and step at prices that the reader can change.

/**
 * @param {string} title
 * @param {(call: CallCells) => number | null | undefined} value
 * @param {(value: number | null) => string} format
 * @returns {Column<SpanRow>}
 */
function callColumn(title, value, format = grouped, classes = "num") {
  const key = (/** @type {SpanRow} */ { call }) => (call && value(call)) ?? null;
  return { title, classes, key, cell: (span) => format(key(span)) };
}

/**
 * @param {Table<SpanRow>} table
 * @param {(row: number) => unknown} picked
 */
function callsView(table, picked) {
  /** @type {(title: string, classes: string, text: (span: SpanRow) => string | number | undefined) => Column<SpanRow>} */
  const column = (title, classes, text) => ({
    title,
    classes,
    cell: (span) => text(span) || "–",
    key: (span) => text(span) || null,
  });
  /** @type {Column<SpanRow>[]} */
  const columns = [
    column("Turn", "num tiny", ({ turn }) => turn),
    column("Step", "num tiny", ({ step }) => step),
    column("Try", "num tiny wide", ({ call }) => call?.[2]),
    column("Requested", "grow wider", ({ call }) => call?.[0]),
    column("Answered", "grow wide", ({ call }) => call?.[1]),
    callColumn("Input", (call) => (call[5]?.[0] == null ? null : sum(call[5].slice(0, 4).map(Number)))),
    callColumn("Cached", (call) => call[5]?.[1], grouped, "num wide"),
    callColumn("Output", (call) => call[5]?.[4]),
    {
      title: "Cost",
      classes: "num",
      key: ({ call }) => call?.[7] ?? null,
      cell: ({ call, lacks }) => (call?.[5] ? costOf({ usd: call[7], lacks }) : "–"),
    },
    {
      title: "Finish",
      classes: "medium wide",
      key: ({ call }) => call?.[3] || null,
      cell: (span) => (span.state ? pill(span.state) : span.call?.[3] || "–"),
    },
    {
      title: "Duration",
      classes: "num wide",
      key: (span) => span.duration,
      cell: (span) => (span.inferred ? "~" : "") + duration(span.duration),
    },
    callColumn("First token", (call) => call[4], duration, "num wider"),
  ];
  const element = el("div", "view");
  const status = (/** @type {string} */ text) => (byId("status").textContent = text.startsWith("Working") ? text : "");
  const grid = new Grid({
    name: "calls",
    host: element,
    table,
    columns,
    open: (_, row) => picked(row),
    whyEmpty: "This run has no model calls.",
    status,
  });
  grid.test = ({ call }) => call !== null;
  return { element, grid };
}

/** @typedef {{row: number, name: string, about: string, calls: number, classes: number[] | null, usd: number | null, lacks: number}} Spending */

class Costs {
  /** @type {Spending[]} */
  groups = [];
  #job = new Job();

  /**
   * @param {RunData} data
   * @param {Table<SpanRow>} spans
   * @param {(row: number) => unknown} picked
   */
  constructor(data, spans, picked) {
    this.data = data;
    this.spans = spans;
    this.models = el("div", "models");
    /** @type {(title: string, index: number) => Column<Spending>} */
    const tokens = (title, index) => ({
      title,
      classes: "num roomy wide",
      key: ({ classes }) => classes?.[index] ?? null,
      cell: ({ classes }) => grouped(classes?.[index]),
    });
    /** @type {Column<Spending>[]} */
    const columns = [
      {
        title: "Where",
        classes: "grow",
        key: ({ row }) => row,
        cell: ({ name, about }) => [el("b", "label", name), el("span", "target", about)],
      },
      { title: "Calls", classes: "num tiny", key: ({ calls }) => calls, cell: ({ calls }) => grouped(calls) },
      ...CLASS_NAMES.map(tokens).filter((_, index) => data.models.some((model) => model.tokens?.[index])),
      { title: "Cost", classes: "num", key: ({ usd }) => usd, cell: (group) => costOf(group) || "–" },
    ];
    const host = el("div", "view");
    this.grid = new Grid({
      name: "cost",
      host,
      table: Table.of(this.groups),
      columns,
      open: ({ row }) => picked(row),
      whyEmpty: "This run has no model calls.",
    });
    const choices = ["turn", "step"].map((unit, index) =>
      attrs(el("option", "", `By ${unit}`), { value: index ? unit : "" }),
    );
    this.unit = attrs(el("select", "", ...choices), { "aria-label": "Group by" });
    this.unit.addEventListener("input", () => {
      state.set({ group: this.unit.value });
      this.update();
    });
    this.total = attrs(el("span", "status"), { role: "status" });
    this.reset = button("Reset prices", () => {
      state.set({ prices: "" });
      this.show();
    });
    this.element = el("div", "view costs", this.models, el("p", "actions", this.unit, this.total, this.reset), host);
  }

  /**
   * The rates that the reader has set, by model. They are in the URL as `index:rate,rate,…` between semicolons.
   * @returns {Map<string, number[]>}
   */
  get edited() {
    const entries = state
      .get("prices")
      .split(";")
      .map((entry) => entry.split(/[:,]/).map(Number));
    const valid = entries.filter(
      ([index, ...rates]) => this.data.models[index] && rates.length === 5 && rates.every((rate) => rate >= 0),
    );
    return new Map(valid.map(([index, ...rates]) => [this.data.models[index].name, rates]));
  }

  /**
   * @param {number[] | null} classes
   * @param {number[] | undefined} rates
   * @param {number | null} listed
   */
  static price(classes, rates, listed) {
    return classes && rates ? sum(classes.map((count, index) => count * rates[index])) / 1e6 : listed;
  }

  show() {
    const cell = (/** @type {string} */ title) => el("th", "num", title);
    const head = el(
      "tr",
      "",
      el("th", "", "Model, with $ per million tokens"),
      cell("Calls"),
      ...CLASS_NAMES.map(cell),
      cell("Cost"),
    );
    const rows = this.data.models.slice(0, 30).map((model) => this.#modelRow(model));
    fill(this.models, rows.length > 0 && el("table", "", el("thead", "", head), el("tbody", "", ...rows)));
    this.unit.value = state.get("group");
    return this.update();
  }

  /** @param {ModelData} model */
  #modelRow(model) {
    const [name, cost] = [model.name || "unknown model", el("td", "num")];
    const showCost = () => {
      const usd = Costs.price(model.tokens, this.edited.get(model.name), model.usd);
      const lacks = this.edited.has(model.name) ? model.lacks & ~UNPRICED : model.lacks;
      fill(cost, costOf({ usd, lacks }) || "–");
    };
    const inputs = CLASS_NAMES.map((title, index) => {
      const input = attrs(el("input"), {
        type: "number",
        min: 0,
        step: "any",
        "aria-label": `${title} price of ${name}`,
      });
      input.value = String((this.edited.get(model.name) ?? model.rates)?.[index] ?? "");
      input.addEventListener("input", () => {
        const edited = this.edited.set(
          model.name,
          inputs.map(({ value }) => Math.max(Number(value), 0)),
        );
        const entries = this.data.models.flatMap((each, number) =>
          edited.has(each.name) ? `${number}:${edited.get(each.name)}` : [],
        );
        state.set({ prices: entries.join(";") });
        showCost();
        this.update();
      });
      return input;
    });
    showCost();
    const cells = inputs.map((input, index) => el("td", "num", el("div", "", grouped(model.tokens?.[index])), input));
    return el(
      "tr",
      "",
      attrs(el("th", "", name), { scope: "row" }),
      el("td", "num", grouped(model.calls)),
      ...cells,
      cost,
    );
  }

  async update() {
    const [signal, { edited }, byStep] = [this.#job.restart(), this, state.get("group") === "step"];
    /** @type {Map<string, Spending>} */
    const groups = new Map();
    let turn = { row: 0, about: "" };
    const add = (/** @type {SpanRow} */ span, /** @type {number} */ row) => {
      if (span.kind === "turn" && span.depth === 1) turn = { row, about: span.target };
      if (!span.call) return;
      const [requested, answered, , , , counts, , listed, owner] = span.call;
      const classes = counts?.map(Number) ?? null;
      const [key, name] = [
        byStep ? `${owner} ${span.step}` : `${span.turn}`,
        span.turn ? `turn ${span.turn}` : turn.row ? "outside turns" : "whole run",
      ];
      const agent = owner !== turn.row && owner > 0 ? `${this.spans.at(owner)?.label}, ` : "";
      const place = byStep
        ? {
            row,
            name: `${span.turn ? `${name}, ` : ""}${span.step ? `${agent}step ${span.step}` : span.label}`,
            about: span.target,
          }
        : { ...(span.turn ? turn : { row, about: "" }), name };
      const group = groups.get(key) ?? { ...place, calls: 0, classes: null, usd: null, lacks: 0 };
      const usd = Costs.price(classes, edited.get(answered || requested), listed);
      groups.set(key, group);
      group.calls += 1;
      group.lacks |= (span.lacks & UNDERCOUNTED) | (classes && usd === null ? UNPRICED : 0);
      if (classes) group.classes = classes.map((count, index) => count + (group.classes?.[index] ?? 0));
      if (usd !== null) group.usd = (group.usd ?? 0) + usd;
    };
    await this.spans.scan(add, {
      signal,
      progress: (share) => fill(this.total, `Working… ${Math.round(share * 100)}%`),
    });
    if (signal.aborted) return;
    this.groups.length = 0;
    for (const group of groups.values()) this.groups.push(group);
    const listed = sum(this.data.models.map(({ usd }) => usd ?? 0));
    fill(
      this.total,
      edited.size > 0
        ? `At your prices: ${dollars(sum(this.groups.map(({ usd }) => usd ?? 0)))}, against ${dollars(listed)}`
        : "Change a price to see what the run would have cost.",
    );
    this.reset.hidden = edited.size === 0;
    await this.grid.update();
  }
}
