// Links between pages. A page is named by its path from the top of the site.

/** @import { Child } from "./dom.js" */
import { attrs, el } from "./dom.js";

const ROOT = document.body.dataset.root ?? "";

export const THIS_PAGE = document.body.dataset.page ?? "";

/**
 * @param {string} page
 * @param {...Child} children
 */
export function link(page, ...children) {
  return attrs(el("a", "", ...children), { href: ROOT + page });
}

/** @param {string} page */
export function goTo(page) {
  window.location.assign(ROOT + page);
}

/**
 * The address of a page with one span selected.
 * @param {string} page
 * @param {string} id
 */
export function spanAddress(page, id) {
  return `${page}#span=${encodeURIComponent(id)}`;
}
