// The diff page's panel: the text of a pair of steps, side by side.

/** @import { Part } from "../data/parts.js" */
/** @import { ComparedRun, DiffData, StepRow } from "../payload.js" */
/** @import { Pair } from "./entries.js" */
import { loadConversation } from "../data/conversation.js";
import { partText, partTitle } from "../text/parts.js";
import { plainText } from "../text/plain.js";
import { byId, el, reveal } from "../ui/dom.js";
import { link, spanAddress } from "../ui/links.js";
import { closeButton, panelJob } from "../ui/panel.js";
import { stepLine } from "../ui/widgets.js";
import { markedPair } from "./marks.js";

const MOST_SECTIONS = 6;
/** A preview keeps a shorter text whole. */
const PREVIEW_CHARACTERS = 200;

/**
 * @param {Pair} pair
 * @param {DiffData} data
 * @param {() => void} onClose
 */
export async function showBothSides(pair, data, onClose) {
  const signal = panelJob.restart();
  const [partsOfA, partsOfB] = await Promise.all([
    loadStep(pair.a, data.a),
    loadStep(pair.b, data.b),
  ]);
  if (signal.aborted) {
    return;
  }

  const columns = el("div", "both");
  columns.append(heading("A", pair.a, data.a.page), heading("B", pair.b, data.b.page));

  const titles = [...new Set([...partsOfA, ...partsOfB].map(partTitle))];
  for (const title of titles.slice(0, MOST_SECTIONS)) {
    columns.append(
      ...section(pair, title, textTitled(title, partsOfA), textTitled(title, partsOfB)),
    );
  }

  const whyEmpty = isWhole(pair) ? "The log has no text for this step." : "No text was kept.";
  const empty = titles.length === 0 && el("p", "empty", whyEmpty);
  reveal(byId("panel"), closeButton(onClose, "quiet close"), columns, empty);
}

/**
 * @param {StepRow | null} step
 * @param {ComparedRun} run
 */
async function loadStep(step, run) {
  const { fresh, own } = await loadConversation(step?.body ?? null, run.chunks);
  return [...fresh, ...own].filter((part) => part.role !== "system");
}

/**
 * @param {string} letter
 * @param {StepRow | null} step
 * @param {string} page
 */
function heading(letter, step, page) {
  if (!step) {
    return el("p", "name status", `${letter} has no such step.`);
  }
  const openLink = link(spanAddress(page, step.id), `Open in ${letter}`);
  return el("p", "name", ...stepLine(step), openLink);
}

/**
 * @param {string} title
 * @param {Part[]} parts
 */
function textTitled(title, parts) {
  const titled = parts.filter((part) => partTitle(part) === title);
  return titled.map(partText).join("\n\n");
}

/**
 * A cell for each side. Differences are marked only if both sides have the step.
 * @param {Pair} pair
 * @param {string} title
 * @param {string} textOfA
 * @param {string} textOfB
 */
function section(pair, title, textOfA, textOfB) {
  const [blockOfA, blockOfB] =
    pair.a && pair.b ? markedPair(textOfA, textOfB) : [unmarked(textOfA), unmarked(textOfB)];
  let label = title;
  if (textOfA === textOfB) {
    const isAll = isWhole(pair) || textOfA.length < PREVIEW_CHARACTERS;
    label += isAll ? " (same)" : " (only the start was kept)";
  }
  return [cell(label, textOfA, blockOfA), cell(label, textOfB, blockOfB)];
}

/** @param {Pair} pair */
function isWhole({ a, b }) {
  return [a, b].every((step) => step === null || step.is_whole);
}

/** @param {string} text */
function unmarked(text) {
  return plainText(text, { limit: 6000 });
}

/**
 * @param {string} label
 * @param {string} text
 * @param {HTMLElement} block
 */
function cell(label, text, block) {
  if (!text) {
    return el("div", "part");
  }
  return el("div", "part", el("p", "role", label), block);
}
