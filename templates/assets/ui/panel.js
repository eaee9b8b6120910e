// The panel in which the run page and the diff page show the details of a row.

import { Job } from "../job.js";
import { keepAcrossReloads } from "../page/reload.js";
import { attrs, byId } from "./dom.js";
import { button } from "./widgets.js";

/** Loading the panel's text. Another row, or closing the panel, stops it. */
export const panelJob = new Job();

export function closePanel() {
  panelJob.cancel();
  const panel = byId("panel");
  panel.replaceChildren();
  panel.hidden = true;
}

/**
 * @param {() => void} onClose
 * @param {string} classes
 */
export function closeButton(onClose, classes) {
  return attrs(button("×", onClose, classes), { "aria-label": "Close" });
}

export function keepPanelScroll() {
  const panel = byId("panel");
  keepAcrossReloads("panel", {
    save: () => panel.scrollTop,
    restore: (top) => {
      panel.scrollTop = top;
    },
  });
}
