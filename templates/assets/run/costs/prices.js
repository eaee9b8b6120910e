// The what-if prices that the reader has set. They are in the URL as `index:rate,rate,…` between
// semicolons: a model's index in the run, and dollars per million tokens of each class.

/** @import { ModelData } from "../../types.js" */
import { sum } from "../../math.js";
import { getParam, setParams } from "../../page/url.js";
import { CLASS_NAMES } from "../../units.js";

/**
 * The edited rates, by the name of their model.
 * @param {ModelData[]} models
 */
export function editedRates(models) {
  /** @type {Map<string, number[]>} */
  const edited = new Map();
  for (const entry of getParam("prices").split(";")) {
    const [index, ...rates] = entry.split(/[:,]/).map(Number);
    const areValid = rates.length === CLASS_NAMES.length && rates.every((rate) => rate >= 0);
    if (models[index] && areValid) {
      edited.set(models[index].name, rates);
    }
  }
  return edited;
}

/**
 * @param {ModelData[]} models
 * @param {string} name
 * @param {number[]} rates
 */
export function editRates(models, name, rates) {
  const edited = editedRates(models);
  edited.set(name, rates);

  const entries = [];
  for (const [index, model] of models.entries()) {
    if (edited.has(model.name)) {
      entries.push(`${index}:${edited.get(model.name)}`);
    }
  }
  setParams({ prices: entries.join(";") });
}

export function resetRates() {
  setParams({ prices: "" });
}

/**
 * What tokens cost at edited rates, or null if there are no such rates or the tokens are unknown.
 * @param {number[] | null} tokens By class.
 * @param {number[] | undefined} rates
 */
export function costAt(tokens, rates) {
  if (!tokens || !rates) {
    return null;
  }
  return sum(tokens.map((count, index) => count * rates[index])) / 1e6;
}
