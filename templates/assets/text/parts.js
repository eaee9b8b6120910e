// Showing the parts of a span's body: messages, arguments, results, attributes and events.

/** @import { Part } from "../data/parts.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { TextOptions } from "./plain.js" */
import { el } from "../ui/dom.js";
import { button } from "../ui/widgets.js";
import { grouped, plural } from "../units.js";
import { indented } from "./json.js";
import { plainText } from "./plain.js";
import { prose } from "./prose.js";
import { hasMatch } from "./query.js";

/** @typedef {Part | (() => Promise<Part>)} PartOrLoader */

const DATA_ROLES = ["arguments", "result", "error", "tool call", "tool result"];
const BACKGROUND_ROLES = ["system", "context"];

const PAIR_SEPARATOR = "\x1e";
const VALUE_SEPARATOR = "\x1f";

const PARTS_AT_ONCE = 12;
const MOST_PAIRS_IN_TABLE = 80;
const LONGEST_UNFOLDED_BACKGROUND = 300;

/** @param {string} role */
export function roleTitle(role) {
  return role[0].toUpperCase() + role.slice(1);
}

/** @param {Part} part */
export function partTitle({ role, label }) {
  return label ? `${roleTitle(role)}: ${label}` : roleTitle(role);
}

/**
 * Whether a part's text is pairs of a key and a value.
 * @param {Part} part
 */
export function isListing({ role }) {
  return role === "attributes" || role === "event";
}

/**
 * A part as plain text, for copying and comparing.
 * @param {Part} part
 */
export function partText(part) {
  if (isListing(part)) {
    return part.text.replaceAll(VALUE_SEPARATOR, ": ").replaceAll(PAIR_SEPARATOR, "\n").trimEnd();
  }
  return DATA_ROLES.includes(part.role) ? indented(part.text) : part.text;
}

/**
 * A list of parts, shown a few at a time.
 * @param {PartOrLoader[]} parts
 * @param {TextOptions} options
 * @returns {Promise<HTMLElement>}
 */
export async function renderParts(parts, options) {
  const first = parts.slice(0, PARTS_AT_ONCE);
  const rest = parts.slice(PARTS_AT_ONCE);

  const loaded = await Promise.all(first.map((part) => (part instanceof Function ? part() : part)));
  const list = el("div", "", ...loaded.map((part) => renderPart(part, options)));
  if (rest.length > 0) {
    list.append(moreButton(rest, options));
  }
  return list;
}

/**
 * @param {PartOrLoader[]} parts
 * @param {TextOptions} options
 */
function moreButton(parts, options) {
  /** @param {HTMLElement} pressed */
  async function showMore(pressed) {
    pressed.replaceWith(await renderParts(parts, options));
  }

  return button(`Show ${grouped(parts.length)} more`, showMore, "more");
}

/**
 * Something that is only built when it is opened.
 * @param {string} title
 * @param {() => Child | Promise<Child>} content
 */
export function folded(title, content) {
  const details = el("details", "part", el("summary", "", title));

  async function build() {
    details.append(el("div", "", await content()));
  }

  details.addEventListener("toggle", build, { once: true });
  return details;
}

/**
 * @param {Part} part
 * @param {TextOptions} options
 */
function renderPart(part, options) {
  const { role, text } = part;
  const isLongBackground =
    BACKGROUND_ROLES.includes(role) && text.length > LONGEST_UNFOLDED_BACKGROUND;
  if (isLongBackground && !hasMatch(text, options.query)) {
    const title = `${partTitle(part)} (${plural(text.length, "character")})`;
    return folded(title, () => partContent(part, options));
  }

  const classes = `part ${role.replace(" ", "-")}`;
  return el("div", classes, el("p", "role", partTitle(part)), partContent(part, options));
}

/**
 * @param {Part} part
 * @param {TextOptions} options
 */
function partContent(part, options) {
  const pairs = isListing(part) ? part.text.split(PAIR_SEPARATOR).filter(Boolean) : [];
  if (pairs.length > MOST_PAIRS_IN_TABLE || DATA_ROLES.includes(part.role)) {
    return plainText(partText(part), options);
  }
  if (pairs.length > 0) {
    return pairTable(pairs, options.query);
  }
  return prose(part.text, part.markup, options);
}

/**
 * @param {string[]} pairs
 * @param {string} [query]
 */
function pairTable(pairs, query) {
  const table = el("dl", "pairs");
  for (const pair of pairs) {
    const [key, value = ""] = pair.split(VALUE_SEPARATOR);
    const shownValue = plainText(indented(value), { limit: 400, query, classes: "value" });
    table.append(el("dt", "", key), el("dd", "", shownValue));
  }
  return table;
}
