// Showing text of any size as plain lines. Whatever is held back says so, and opens on request.

import { el } from "../ui/dom.js";
import { button, copyButton } from "../ui/widgets.js";
import { plural } from "../units.js";
import { highlighted, queryPattern } from "./query.js";

/** Text that is over its limit by less than this factor is shown whole. */
export const LEEWAY = 1.2;

const CHARACTERS_PER_CLICK = 100_000;
const CHARACTERS_BEFORE_MATCH = 200;

/**
 * @typedef {object} TextOptions
 * @property {number} limit How many characters are shown at first.
 * @property {string} [query] Words to mark.
 */

/**
 * @param {string} text
 * @param {TextOptions & {classes?: string}} options
 */
export function plainText(text, { limit, query = "", classes = "code" }) {
  const block = el("div", classes);

  const start = startThatShowsMatch(text, query, limit);
  if (start > 0) {
    const fromStart = button("Show from the start", () => {
      block.replaceWith(plainText(text, { limit, classes }));
    });
    block.append(el("p", "cut", `${plural(start, "character")} before this. `, fromStart));
  }

  appendText(block, text, { start, limit, query });
  return block;
}

/**
 * A match that lies past the limit would stay out of sight, so the text starts a little before it.
 * @param {string} text
 * @param {string} query
 * @param {number} limit
 */
function startThatShowsMatch(text, query, limit) {
  const match = query ? text.search(queryPattern(query)) : -1;
  if (match <= limit) {
    return 0;
  }
  const justBefore = match - CHARACTERS_BEFORE_MATCH;
  const lineStart = text.lastIndexOf("\n", justBefore) + 1;
  return match - lineStart > limit ? justBefore : lineStart;
}

/**
 * Adds a stretch of the text, and an offer of more if there is any.
 * @param {HTMLElement} block
 * @param {string} text
 * @param {{start: number, limit: number, query: string}} stretch
 */
function appendText(block, text, { start, limit, query }) {
  const fits = text.length - start < limit * LEEWAY;
  const end = fits ? text.length : start + limit;
  block.append(el("div", "", ...highlighted(text.slice(start, end), query)));
  if (fits) {
    return;
  }

  const offer = el("p", "cut", `${plural(text.length - end, "more character")}. `);
  const showMore = button("Show more", () => {
    offer.remove();
    appendText(block, text, { start: end, limit: CHARACTERS_PER_CLICK, query });
  });
  const copyAll = copyButton("Copy all", () => text);
  offer.append(showMore, " ", copyAll);
  block.append(offer);
}
