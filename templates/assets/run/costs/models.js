// The table of a run's models, with an input for each price.

/** @import { ModelRow } from "../../payload.js" */
import { attrs, el, fill } from "../../ui/dom.js";
import { costOf, grouped, UNKNOWN } from "../../units.js";
import { byClass, CLASS_TITLES, TOKEN_CLASSES } from "../tokens.js";
import { costAt, editedRates, editRates } from "./prices.js";

const MOST_MODELS = 30;

/**
 * @param {ModelRow[]} models
 * @param {() => unknown} onEdit
 */
export function modelTable(models, onEdit) {
  const head = el("tr", "", el("th", "", "Model, with $ per million tokens"));
  for (const title of ["Calls", ...Object.values(CLASS_TITLES), "Cost"]) {
    head.append(el("th", "num", title));
  }

  const rows = models.slice(0, MOST_MODELS).map((model) => modelRow(model, models, onEdit));
  return el("table", "", el("thead", "", head), el("tbody", "", ...rows));
}

/**
 * @param {ModelRow} model
 * @param {ModelRow[]} models
 * @param {() => unknown} onEdit
 */
function modelRow(model, models, onEdit) {
  const name = model.name || "unknown model";
  const rates = editedRates(models).get(model.name) ?? model.rates;

  const row = el("tr");
  row.append(attrs(el("th", "", name), { scope: "row" }), el("td", "num", grouped(model.calls)));

  /** @type {HTMLInputElement[]} */
  const inputs = [];
  for (const tokenClass of TOKEN_CLASSES) {
    const input = priceInput(`${CLASS_TITLES[tokenClass]} price of ${name}`, rates?.[tokenClass]);
    row.append(el("td", "num", el("div", "", grouped(model.tokens?.[tokenClass])), input));
    inputs.push(input);
  }

  const costCell = el("td", "num", describeCost(model, models));
  row.append(costCell);

  row.addEventListener("input", () => {
    const typed = inputs.map((input) => Math.max(Number(input.value), 0));
    editRates(models, model.name, byClass(typed));
    fill(costCell, describeCost(model, models));
    onEdit();
  });
  return row;
}

/**
 * @param {string} label
 * @param {number | undefined} rate
 */
function priceInput(label, rate) {
  const input = attrs(el("input"), { type: "number", min: 0, step: "any", "aria-label": label });
  input.value = String(rate ?? "");
  return input;
}

/**
 * @param {ModelRow} model
 * @param {ModelRow[]} models
 */
function describeCost(model, models) {
  const rates = editedRates(models).get(model.name);
  const usd = costAt(model.tokens, rates) ?? model.usd;
  const cost = costOf({
    usd,
    is_undercounted: model.is_undercounted,
    has_unpriced_calls: model.has_unpriced_calls && !rates,
  });
  return cost || UNKNOWN;
}
