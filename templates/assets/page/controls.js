// Keeps the template's inputs and tabs in step with the URL.

import { attrs } from "../ui/dom.js";
import { getParam, setParams } from "./url.js";

/** How long a search box waits for the next key. */
const TYPING_PAUSE_MS = 120;

/**
 * Ties a control, if the page has it, to the parameter named like its id.
 * @param {string} id
 * @param {() => unknown} onChange
 */
export function bindControl(id, onChange) {
  const control = /** @type {HTMLInputElement | null} */ (document.getElementById(id));
  if (!control) {
    return;
  }

  let timer = 0;
  control.addEventListener("input", () => {
    clearTimeout(timer);
    if (control.type === "search") {
      timer = setTimeout(() => commit(control, onChange), TYPING_PAUSE_MS);
    } else {
      commit(control, onChange);
    }
  });
  window.addEventListener("hashchange", () => showParam(control));
  showParam(control);
}

/** @param {HTMLInputElement} control */
function showParam(control) {
  const value = getParam(control.id);
  if (control.type === "checkbox") {
    control.checked = value !== "";
  } else {
    control.value = value;
  }
}

/**
 * @param {HTMLInputElement} control
 * @param {() => unknown} onChange
 */
function commit(control, onChange) {
  if (control.type === "checkbox") {
    setParams({ [control.id]: control.checked ? "1" : "" });
  } else {
    setParams({ [control.id]: control.value });
  }
  onChange();
}

/** The page's tabs, which choose the `view` parameter. The first is the default. */
export class Tabs {
  #tabs = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[role=tab]")]);

  /** @param {() => unknown} onChange */
  constructor(onChange) {
    for (const tab of this.#tabs) {
      tab.addEventListener("click", () => {
        setParams({ view: tab === this.#tabs[0] ? "" : viewOf(tab) });
        onChange();
      });
    }
  }

  get view() {
    const wanted = getParam("view");
    const current = this.#tabs.find((tab) => viewOf(tab) === wanted);
    return viewOf(current ?? this.#tabs[0]);
  }

  markCurrent() {
    for (const tab of this.#tabs) {
      attrs(tab, { "aria-selected": viewOf(tab) === this.view });
    }
  }
}

/** @param {HTMLElement} tab */
function viewOf(tab) {
  return tab.dataset.view ?? "";
}
