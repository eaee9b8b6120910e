// The cost view: tokens and cost by model, turn and step, at prices that the reader can change.

/** @import { Table } from "../../data/table.js" */
/** @import { ModelRow, SpanRow } from "../../payload.js" */
/** @import { Column } from "../../ui/grid.js" */
/** @import { Spending } from "./spending.js" */
import { LocalTable } from "../../data/table.js";
import { Job } from "../../job.js";
import { sum } from "../../math.js";
import { getParam, setParams } from "../../page/url.js";
import { attrs, el, fill } from "../../ui/dom.js";
import { Grid } from "../../ui/grid.js";
import { button } from "../../ui/widgets.js";
import { costOf, grouped, percent, UNKNOWN } from "../../units.js";
import { CLASS_TITLES, TOKEN_CLASSES } from "../tokens.js";
import { modelTable } from "./models.js";
import { editedRates, resetRates } from "./prices.js";
import { SpendingTally } from "./spending.js";

export class Costs {
  /** @type {LocalTable<Spending>} */
  #groups = new LocalTable();
  #job = new Job();
  #modelBox = el("div", "models");
  #unit = unitSelect();
  #total = attrs(el("span", "status"), { role: "status" });
  #resetButton = button("Reset prices", () => this.#resetPrices());
  #models;
  #spans;

  /**
   * @param {ModelRow[]} models
   * @param {Table<SpanRow>} spans
   * @param {(row: number) => unknown} onPick
   */
  constructor(models, spans, onPick) {
    this.#models = models;
    this.#spans = spans;

    const container = el("div", "view");
    this.grid = new Grid({
      name: "cost",
      container,
      table: this.#groups,
      columns: spendingColumns(models),
      whyEmpty: "This run has no model calls.",
      onOpen: (group) => onPick(group.place.row),
    });

    this.#unit.addEventListener("input", () => {
      setParams({ group: this.#unit.value });
      this.#update();
    });
    const actions = el("p", "actions", this.#unit, this.#total, this.#resetButton);
    this.element = el("div", "view costs", this.#modelBox, actions, container);
  }

  show() {
    if (this.#models.length > 0) {
      const table = modelTable(this.#models, () => this.#update());
      fill(this.#modelBox, table);
    }
    this.#unit.value = getParam("group");
    return this.#update();
  }

  #resetPrices() {
    resetRates();
    this.show();
  }

  async #update() {
    const signal = this.#job.restart();
    const rates = editedRates(this.#models);
    const tally = new SpendingTally(this.#spans, rates, getParam("group"));
    await this.#spans.visit(
      { signal, onProgress: (share) => fill(this.#total, `Working… ${percent(share)}`) },
      (span, row) => tally.add(span, row),
    );
    if (signal.aborted) {
      return;
    }

    this.#groups.rows = tally.groups;
    if (rates.size > 0) {
      const edited = totalCost(this.#groups.rows);
      fill(this.#total, `At your prices: ${edited}, against ${totalCost(this.#models)}`);
    } else {
      fill(this.#total, "Change a price to see what the run would have cost.");
    }
    this.#resetButton.hidden = rates.size === 0;
    await this.grid.update();
  }
}

/** @param {{usd: number | null, is_undercounted: boolean, has_unpriced_calls: boolean}[]} rows */
function totalCost(rows) {
  const isPriced = rows.some((row) => row.usd !== null);
  const total = {
    usd: isPriced ? sum(rows.map((row) => row.usd ?? 0)) : null,
    is_undercounted: rows.some((row) => row.is_undercounted),
    has_unpriced_calls: rows.some((row) => row.has_unpriced_calls),
  };
  return costOf(total) || UNKNOWN;
}

function unitSelect() {
  const byTurn = attrs(el("option", "", "By turn"), { value: "" });
  const byStep = attrs(el("option", "", "By step"), { value: "step" });
  return attrs(el("select", "", byTurn, byStep), { "aria-label": "Group by" });
}

/**
 * Only the classes of token that the run has get a column.
 * @param {ModelRow[]} models
 */
function spendingColumns(models) {
  /** @type {Column<Spending>[]} */
  const columns = [
    {
      title: "Where",
      classes: "grow",
      key: ({ place }) => place.row,
      cell: ({ place }) => [el("b", "label", place.name), el("span", "target", place.about)],
    },
    {
      title: "Calls",
      classes: "num tiny",
      key: (group) => group.calls,
      cell: (group) => grouped(group.calls),
    },
  ];

  for (const tokenClass of TOKEN_CLASSES) {
    if (models.some((model) => model.tokens?.[tokenClass])) {
      columns.push({
        title: CLASS_TITLES[tokenClass],
        classes: "num roomy wide",
        key: (group) => group.tokens?.[tokenClass] ?? null,
        cell: (group) => grouped(group.tokens?.[tokenClass]),
      });
    }
  }

  columns.push({
    title: "Cost",
    classes: "num",
    key: (group) => group.usd,
    cell: (group) => costOf(group) || UNKNOWN,
  });
  return columns;
}
