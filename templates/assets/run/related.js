// What the rest of the batch has to say about a run: links to its diffs, and its first suspect. They
// are loaded from a shared file, so that a new run does not rewrite the pages of the others.

/** @import { Cause, Related } from "../payload.js" */
import { loadText } from "../data/load.js";
import { wasReloaded } from "../page/reload.js";
import { LinkRow } from "../payload.js";
import { attrs, byId, el, fill } from "../ui/dom.js";
import { link, spanAddress, THIS_PAGE } from "../ui/links.js";
import { pill, sentence } from "../ui/widgets.js";

/** @param {string} key The run's. */
export async function showRelated(key) {
  const related = await loadRelated(key);
  if (!related) {
    return;
  }

  const links = [];
  for (const cells of related.links) {
    const { relation, name, page } = new LinkRow(cells);
    links.push(attrs(link(page, `${relation} ${name}`), { title: name }));
  }
  fill(byId("related"), ...links);

  if (related.likely_cause) {
    showCause(related.likely_cause);
  }
}

/**
 * @param {string} key
 * @returns {Promise<Related | undefined>}
 */
async function loadRelated(key) {
  const shard = key[0];
  // The file keeps its name when it changes, so under a watch the browser's copy may be stale.
  const version = wasReloaded() ? `?${Date.now()}` : "";
  const text = await loadText(shard, `related/${shard}.js${version}`);
  return JSON.parse(text)[key];
}

/**
 * It follows the facts of how the run ended.
 * @param {Cause} cause
 */
function showCause(cause) {
  const step = link(spanAddress(THIS_PAGE, cause.span_id), "Show step");
  attrs(step, { "data-span": cause.span_id });
  const evidence = el("span", "evidence", sentence(cause.evidence));
  const side = cause.side !== "unknown" && pill(`${cause.side} side`, `side-${cause.side}`);
  const words = el("span", "", sentence(cause.reason), " ", evidence, " ", side, " ", step);
  byId("blame").after(attrs(el("li", "", el("b", "", "Suspect"), words), { id: "suspect" }));
}
