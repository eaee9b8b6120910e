// Reloading a page without losing the reader's place, which travels in the URL's `resume`.

import { getParam, setParams, urlWith } from "./url.js";

/**
 * @template T
 * @typedef {object} Keeper
 * @property {() => T} save Gives something that JSON can hold.
 * @property {(saved: T) => unknown} restore
 */

/** @type {Map<string, Keeper<any>>} */
const keepers = new Map();

/**
 * Keeps something that the URL does not hold, such as how far a list is scrolled.
 * @template T
 * @param {string} name
 * @param {Keeper<T>} keeper
 */
export function keepAcrossReloads(name, keeper) {
  keepers.set(name, keeper);
}

/** @param {string} stamp The version of the page to load. */
export function reload(stamp) {
  /** @type {Record<string, unknown>} */
  const kept = {};
  for (const [name, keeper] of keepers) {
    kept[name] = keeper.save();
  }
  kept.details = [...document.querySelectorAll("details")].map((details) => details.open);

  const place = { kept, scrolled: window.scrollY, focused: document.activeElement?.id };
  const url = urlWith({ resume: JSON.stringify(place) });
  // A new address gets past every cache between here and the file.
  url.search = `v=${stamp}`;
  window.location.replace(url);
}

/** Whether the page has reloaded itself at all. */
export function wasReloaded() {
  return new URLSearchParams(window.location.search).has("v");
}

/** @param {string} stamp */
export function wasReloadedFor(stamp) {
  return window.location.search === `?v=${stamp}`;
}

/** Whether the page has reloaded itself, and is yet to put the reader's place back. */
export function isResuming() {
  return getParam("resume") !== "";
}

/** Puts back what the page looked like before it reloaded itself. */
export async function resume() {
  if (!isResuming()) {
    return;
  }
  const place = getParam("resume");
  setParams({ resume: "" });
  const { kept, scrolled, focused } = JSON.parse(place);

  for (const [name, keeper] of keepers) {
    if (name in kept) {
      await keeper.restore(kept[name]);
    }
  }
  for (const [index, details] of document.querySelectorAll("details").entries()) {
    details.open = kept.details[index] ?? details.open;
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
  window.scrollTo(0, scrolled);
}
