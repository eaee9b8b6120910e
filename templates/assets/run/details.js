// The side panel: everything about one span. Its facts show at once, and its text when it loads.

/** @import { Part } from "../data/parts.js" */
/** @import { RunData, SpanRow } from "../payload.js" */
/** @import { Fact } from "./facts.js" */
import { loadConversation } from "../data/conversation.js";
import { getParam } from "../page/url.js";
import { folded, renderParts } from "../text/parts.js";
import { byId, el, reveal } from "../ui/dom.js";
import { spanAddress } from "../ui/links.js";
import { closeButton, panelJob } from "../ui/panel.js";
import { copyButton } from "../ui/widgets.js";
import { plural } from "../units.js";
import { spanFacts } from "./facts.js";
import { spanAsMarkdown } from "./markdown.js";
import { spanLine } from "./span.js";

/**
 * @param {SpanRow} span
 * @param {RunData} data
 * @param {() => void} onClose
 */
export async function showDetails(span, data, onClose) {
  const signal = panelJob.restart();
  const facts = spanFacts(span, data.origin);
  const url = new URL(spanAddress(window.location.pathname, span.id), window.location.href).href;
  /** @type {Part[]} */
  let parts = [];

  const title = el("h2", "name", ...spanLine(span));
  const head = el("div", "panel-head", title, closeButton(onClose, "quiet"));
  const copyLink = copyButton("Copy link", () => url);
  const copyAll = copyButton("Copy as Markdown", () => spanAsMarkdown(span, facts, parts, url));
  const body = el("div");
  const panel = byId("panel");
  reveal(panel, head, el("p", "actions", copyLink, copyAll), factList(facts), body);
  panel.scrollTop = 0;

  const { earlier, fresh, own } = await loadConversation(span.body, data.chunks);
  parts = [...fresh, ...own];
  const options = { limit: 6000, query: getParam("q") };
  const content = await renderParts(parts, options);
  if (signal.aborted) {
    return;
  }

  if (earlier.length > 0) {
    const summary = plural(earlier.length, "earlier message");
    body.append(folded(summary, () => renderParts(earlier, options)));
  }
  if (parts.length > 0) {
    body.append(content);
  }
  if (!body.hasChildNodes()) {
    body.append(el("p", "empty", whyNoText(data)));
  }
}

/** @param {Fact[]} facts */
function factList(facts) {
  const list = el("dl", "facts");
  for (const { name, value } of facts) {
    list.append(el("dt", "", name), el("dd", name === "Error" ? "bad" : "", value));
  }
  return list;
}

/** @param {RunData} data */
function whyNoText(data) {
  if (data.has_text) {
    return "The log has no text for this span.";
  }
  return "This site was built without text (--content none).";
}
