// What the rest of the batch has to say about a run: links to its diffs, and its likely cause. They
// are loaded from a shared file, so that a new run does not rewrite the pages of the others.

/** @import { Related, Suspect } from "../types.js" */
import { loadText } from "../data/load.js";
import { wasReloaded } from "../page/reload.js";
import { attrs, byId, el, fill } from "../ui/dom.js";
import { link, spanAddress, THIS_PAGE } from "../ui/links.js";
import { sentence } from "../ui/widgets.js";

/** @param {string} key The run's. */
export async function showRelated(key) {
  const related = await loadRelated(key);
  if (!related) {
    return;
  }

  const links = [];
  for (const [relation, name, page] of related.links) {
    links.push(attrs(link(page, `${relation} ${name}`), { title: name }));
  }
  fill(byId("related"), ...links);

  if (related.suspects.length > 0) {
    showSuspect(related.suspects[0]);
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
 * Held against passing runs, the cause is surer than what the run alone can tell, and replaces it.
 * @param {Suspect} suspect
 */
function showSuspect(suspect) {
  const step = link(spanAddress(THIS_PAGE, suspect.span_id), "Show step");
  attrs(step, { "data-span": suspect.span_id });
  const evidence = el("span", "evidence", sentence(suspect.evidence));
  fill(
    byId("blame"),
    el("b", "", `Likely failed on the ${suspect.side} side`),
    el("span", "", sentence(suspect.reason), " ", evidence, " ", step),
  );
}
