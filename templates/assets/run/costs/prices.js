// The what-if prices that the reader has set. They are in the URL as `index:rate,rate,…` between
// semicolons: a model's index in the run, and dollars per million tokens of each class.

/** @import { ModelRow } from "../../payload.js" */
/** @import { ByClass } from "../tokens.js" */
import { sum } from "../../math.js";
import { getParam, setParams } from "../../page/url.js";
import { byClass, TOKEN_CLASSES } from "../tokens.js";

/**
 * The edited rates, by the name of their model.
 * @param {ModelRow[]} models
 */
export function editedRates(models) {
  /** @type {Map<string, ByClass>} */
  const edited = new Map();
  for (const entry of getParam("prices").split(";")) {
    const [index, ...rates] = entry.split(/[:,]/).map(Number);
    const areValid = rates.length === TOKEN_CLASSES.length && rates.every((rate) => rate >= 0);
    if (models[index] && areValid) {
      edited.set(models[index].name, byClass(rates));
    }
  }
  return edited;
}

/**
 * @param {ModelRow[]} models
 * @param {string} name
 * @param {ByClass} rates
 */
export function editRates(models, name, rates) {
  const edited = editedRates(models);
  edited.set(name, rates);

  const entries = [];
  for (const [index, model] of models.entries()) {
    const ofModel = edited.get(model.name);
    if (ofModel) {
      const list = TOKEN_CLASSES.map((tokenClass) => ofModel[tokenClass]);
      entries.push(`${index}:${list.join(",")}`);
    }
  }
  setParams({ prices: entries.join(";") });
}

export function resetRates() {
  setParams({ prices: "" });
}

/**
 * What tokens cost at edited rates, or null if there are no such rates or the tokens are unknown.
 * @param {ByClass | null} tokens
 * @param {ByClass | undefined} rates
 */
export function costAt(tokens, rates) {
  if (!tokens || !rates) {
    return null;
  }
  return sum(TOKEN_CLASSES.map((tokenClass) => tokens[tokenClass] * rates[tokenClass])) / 1e6;
}
