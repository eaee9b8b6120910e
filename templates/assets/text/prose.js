// Showing messages and notes. Rust has parsed their Markdown into a flat list of tokens.

/** @import { Notes } from "../payload.js" */
/** @import { TextOptions } from "./plain.js" */
import { attrs, byId, el, fill, reveal } from "../ui/dom.js";
import { button } from "../ui/widgets.js";
import { LEEWAY, plainText } from "./plain.js";
import { hasMatch } from "./query.js";

/**
 * A string is text, an array opens an element, and a number closes one.
 * @typedef {string | number | [tag: string, firstNumber?: number]} Token
 */

const ALLOWED_TAGS = /^(p|blockquote|pre|code|ul|ol|li|table|tr|td|em|strong|del|hr)$/;
const CHARACTERS_PER_TOKEN = 12;

/**
 * A message as Markdown. It is shown as its plain words if it has none, or has a match to mark.
 * @param {string} text
 * @param {string} markup Its tokens, as JSON.
 * @param {TextOptions} options
 */
export function prose(text, markup, { limit, query }) {
  if (!markup || hasMatch(text, query)) {
    return plainText(text, { limit, query, classes: "prose" });
  }

  /** @type {Token[]} */
  const tokens = JSON.parse(markup);
  const mostTokens = limit / CHARACTERS_PER_TOKEN;
  if (tokens.length <= mostTokens * LEEWAY) {
    return markdown(tokens);
  }

  const block = el("div", "", markdown(tokens.slice(0, mostTokens)));
  const showAll = button("Show all", () => fill(block, markdown(tokens)));
  block.append(el("p", "cut", "This message goes on. ", showAll));
  return block;
}

/** @param {Notes | null} notes */
export function showNotes(notes) {
  if (notes) {
    reveal(byId("notes"), prose(notes.text, notes.markup, { limit: 8000 }));
  }
}

/** @param {Token[]} tokens */
function markdown(tokens) {
  /** @type {HTMLElement[]} */
  const unclosed = [el("div", "markdown")];
  for (const token of tokens) {
    const innermost = unclosed[unclosed.length - 1];
    if (typeof token === "string") {
      innermost.append(token);
    } else if (typeof token === "number") {
      unclosed.pop();
    } else {
      const element = markdownElement(...token);
      innermost.append(element);
      unclosed.push(element);
    }
  }
  return unclosed[0];
}

/**
 * @param {string} tag
 * @param {number} [firstNumber] Where a numbered list starts.
 */
function markdownElement(tag, firstNumber) {
  if (!ALLOWED_TAGS.test(tag)) {
    return el("div", tag === "heading" ? "title" : "");
  }
  const element = document.createElement(tag);
  if (firstNumber !== undefined) {
    attrs(element, { start: firstNumber });
  }
  return element;
}
