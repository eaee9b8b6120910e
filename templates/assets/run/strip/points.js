// The strip's points, which are read once and drawn at every scroll.

/** @import { StripData } from "../../payload.js" */
import { ContextRow, CostRow, ErrorRow, GapRow, MarkRow } from "../../payload.js";

/** @typedef {ReturnType<typeof readPoints>} Points */

/** @param {StripData} data */
export function readPoints(data) {
  return {
    length: data.length,
    model: data.model.map((cells) => new MarkRow(cells)),
    tools: data.tools.map((cells) => new MarkRow(cells)),
    context: data.context.map((cells) => new ContextRow(cells)),
    cost: data.cost.map((cells) => new CostRow(cells)),
    totalCost: data.total_cost,
    errors: data.errors.map((cells) => new ErrorRow(cells)),
    gaps: data.gaps.map((cells) => new GapRow(cells)),
  };
}
