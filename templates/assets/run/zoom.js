// The stretch of time that the strip and the waterfall are zoomed to, which the URL holds.

import { getParam, setParams } from "../page/url.js";

/** @typedef {{from: number, to: number}} TimeRange */

/** @returns {TimeRange | null} */
export function currentZoom() {
  const [from, to] = getParam("zoom").split("-").map(Number);
  return to > from ? { from, to } : null;
}

/** @param {TimeRange | null} range */
export function setZoom(range) {
  setParams({ zoom: range ? `${range.from}-${range.to}` : "" });
}

/**
 * How far along a range a time is: 0 at its start, and 1 at its end.
 * @param {TimeRange} range
 * @param {number} time
 */
export function shareOf({ from, to }, time) {
  return (time - from) / (to - from);
}
