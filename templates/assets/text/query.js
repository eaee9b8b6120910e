// What the words in a search box match.

import { wrapEverySecond } from "../ui/widgets.js";

const MOST_HIGHLIGHTS = 20;

/**
 * Matches the words in any letter case, also as JSON spells them inside a string.
 * @param {string} query
 */
export function queryPattern(query) {
  const inJson = JSON.stringify(query).slice(1, -1);
  return new RegExp(`${escapeForPattern(query)}|${escapeForPattern(inJson)}`, "i");
}

/** @param {string} text */
function escapeForPattern(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/**
 * @param {string} text
 * @param {string} [query]
 */
export function hasMatch(text, query) {
  return query ? queryPattern(query).test(text) : false;
}

/**
 * Text with its first matches marked.
 * @param {string} text
 * @param {string} query
 */
export function highlighted(text, query) {
  if (!query) {
    return [text];
  }

  // Splitting at a group keeps the matches, as every second piece.
  const separator = new RegExp(`(${queryPattern(query).source})`, "i");
  const pieces = text.split(separator, 2 * MOST_HIGHLIGHTS + 1);
  const rest = text.slice(pieces.join("").length);
  return [...wrapEverySecond(pieces, "mark"), rest];
}
