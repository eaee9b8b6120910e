// The line in the toolbar where the views of a run report progress and counts.

import { byId } from "../ui/dom.js";

/** @param {string} text */
export function showStatus(text) {
  byId("status").textContent = text;
}
