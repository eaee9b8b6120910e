// One entry of the transcript: a span's heading, and what was said in it.

/** @import { Part } from "../../data/parts.js" */
/** @import { Kind, RunData, SpanRow } from "../../payload.js" */
import { loadConversation } from "../../data/conversation.js";
import { isListing, renderParts } from "../../text/parts.js";
import { attrs, el, fill } from "../../ui/dom.js";
import { button } from "../../ui/widgets.js";
import { costOf, duration, tokensOf } from "../../units.js";
import { spanLine } from "../span.js";

/** @type {Kind[]} */
const ENTRY_KINDS = ["session", "agent", "turn", "model", "tool"];

/** @param {SpanRow} span */
export function hasEntry(span) {
  return ENTRY_KINDS.includes(span.kind) || span.label === "reply";
}

/**
 * @param {SpanRow} span
 * @param {number} row
 * @param {RunData} data
 * @param {(row: number) => unknown} onPick
 */
export async function renderEntry(span, row, data, onPick) {
  const { fresh, own } = await loadConversation(span.body, data.chunks);
  const allParts = span.kind === "model" ? [...fresh, ...own] : own;
  const parts = allParts.filter((part) => !isListing(part) && !isRepeat(part, span, data));

  // The target of a span with a prompt is the start of that prompt.
  const showsPrompt = span.kind !== "model" && parts.some((part) => part.role === "user");
  const line = spanLine(span, showsPrompt ? "" : span.target);
  const head = button("", () => onPick(row), "entry-head");
  fill(head, ...line, el("span", "status", figuresOf(span)));

  const content = await renderParts(parts, { limit: span.kind === "tool" ? 500 : 2400 });
  const entry = el("article", `entry ${span.kind}`, head, content);
  if (span.kind === "session" && row > 0) {
    entry.classList.add("nested");
  }
  return attrs(entry, { "data-row": row });
}

/**
 * The row of the span that an entry shows.
 * @param {HTMLElement} entry
 */
export function rowOf(entry) {
  return Number(entry.dataset.row);
}

/**
 * Messages repeat what tool spans hold, and wrappers repeat what their calls hold.
 * @param {Part} part
 * @param {SpanRow} span
 * @param {RunData} data
 */
function isRepeat({ role }, span, data) {
  if (data.has_tools && role.startsWith("tool ")) {
    return true;
  }
  return span.kind === "agent" && role !== "user";
}

/** @param {SpanRow} span */
function figuresOf(span) {
  const time = span.duration === null ? "" : duration(span.duration);
  return [time, tokensOf(span), costOf(span)].filter(Boolean).join(" · ");
}
