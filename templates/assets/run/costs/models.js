// The table of a run's models, with an input for each price.

/** @import { ModelData } from "../../types.js" */
import { attrs, el, fill } from "../../ui/dom.js";
import { CLASS_NAMES, costOf, grouped, UNKNOWN, UNPRICED } from "../../units.js";
import { costAt, editedRates, editRates } from "./prices.js";

const MOST_MODELS = 30;

/**
 * @param {ModelData[]} models
 * @param {() => unknown} onEdit
 */
export function modelTable(models, onEdit) {
  const head = el("tr", "", el("th", "", "Model, with $ per million tokens"));
  for (const title of ["Calls", ...CLASS_NAMES, "Cost"]) {
    head.append(el("th", "num", title));
  }

  const rows = models.slice(0, MOST_MODELS).map((model) => modelRow(model, models, onEdit));
  return el("table", "", el("thead", "", head), el("tbody", "", ...rows));
}

/**
 * @param {ModelData} model
 * @param {ModelData[]} models
 * @param {() => unknown} onEdit
 */
function modelRow(model, models, onEdit) {
  const name = model.name || "unknown model";
  const rates = editedRates(models).get(model.name) ?? model.rates;
  const inputs = CLASS_NAMES.map((title, index) =>
    priceInput(`${title} price of ${name}`, rates?.[index]),
  );
  const costCell = el("td", "num", describeCost(model, models));

  const row = el("tr");
  row.append(attrs(el("th", "", name), { scope: "row" }), el("td", "num", grouped(model.calls)));
  for (const [index, input] of inputs.entries()) {
    row.append(el("td", "num", el("div", "", grouped(model.tokens?.[index])), input));
  }
  row.append(costCell);

  row.addEventListener("input", () => {
    const typed = inputs.map((input) => Math.max(Number(input.value), 0));
    editRates(models, model.name, typed);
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
 * @param {ModelData} model
 * @param {ModelData[]} models
 */
function describeCost(model, models) {
  const rates = editedRates(models).get(model.name);
  const usd = costAt(model.tokens, rates) ?? model.usd;
  const lacks = rates ? model.lacks & ~UNPRICED : model.lacks;
  return costOf({ usd, lacks }) || UNKNOWN;
}
