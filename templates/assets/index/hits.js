// Finding a query in the ids and the text of every run.

/** @import { Table } from "../data/table.js" */
/** @import { Part } from "../data/parts.js" */
/** @import { RunRow, SearchRow } from "../payload.js" */
import { searchChunks } from "../data/search.js";
import { queryPattern } from "../text/query.js";
import { spanAddress } from "../ui/links.js";

const SHORTEST_ID_QUERY = 6;
const CHARACTERS_BEFORE_MATCH = 30;
const CHARACTERS_FROM_MATCH = 200;

/** @typedef {{name: string, page: string, role: string, excerpt: string}} Hit */

/**
 * @typedef {object} Batch
 * @property {Table<RunRow>} runs
 * @property {Table<SearchRow>} places Where the text of each run is.
 */

/**
 * @typedef {object} HitOptions
 * @property {AbortSignal} signal
 * @property {(hit: Hit) => void} onHit
 * @property {(share: number) => void} onProgress
 */

/**
 * @param {Table<RunRow>} runs
 * @param {string} query
 * @param {AbortSignal} signal
 * @param {(hit: Hit) => void} onHit
 */
export function findRunIds(runs, query, signal, onHit) {
  const wanted = query.toLowerCase();
  // This visits every run even for a short query, since `findText` needs them loaded.
  return runs.visit({ signal }, (run) => {
    if (query.length >= SHORTEST_ID_QUERY && run.id.toLowerCase().includes(wanted)) {
      onHit({ name: run.name, page: run.page, role: "run id", excerpt: run.id });
    }
  });
}

/**
 * Finds one hit for each span that matches. Returns whether the site has any text.
 * @param {Batch} batch
 * @param {string} query
 * @param {HitOptions} options
 */
export async function findText({ runs, places }, query, { signal, onHit, onProgress }) {
  const { chunks, owners } = await loadOwners(places, signal);
  const pattern = queryPattern(query);
  /** @type {Set<string>} */
  const seen = new Set();

  /** @param {Part} part */
  function onMatch(part) {
    for (const index of owners.get(slotKey(part.chunk, part.slot)) ?? []) {
      const run = runs.at(index);
      const key = `${index} ${part.span}`;
      const isDropped = places.at(index)?.dropped.includes(part.span);
      if (run && !isDropped && !seen.has(key) && !signal.aborted) {
        seen.add(key);
        onHit(hitIn(run, part, query, part.text.search(pattern)));
      }
    }
  }

  await searchChunks(chunks, query, { signal, onMatch, onProgress });
  return chunks.length > 0;
}

/**
 * All chunks, and the runs that own each slot of each. Runs with the very same text share a slot.
 * @param {Table<SearchRow>} places
 * @param {AbortSignal} signal
 */
async function loadOwners(places, signal) {
  /** @type {Set<string>} */
  const chunks = new Set();
  /** @type {Map<string, number[]>} */
  const owners = new Map();
  await places.visit({ signal }, (place, run) => {
    for (const { name, slot } of place.chunks) {
      const key = slotKey(name, slot);
      const runs = owners.get(key) ?? [];
      runs.push(run);
      owners.set(key, runs);
      chunks.add(name);
    }
  });
  return { chunks: [...chunks], owners };
}

/**
 * @param {string} chunk
 * @param {number} slot
 */
function slotKey(chunk, slot) {
  return `${chunk} ${slot}`;
}

/**
 * @param {RunRow} run
 * @param {Part} part
 * @param {string} query
 * @param {number} match Where the query is in the part's text, or -1 if it is the span's id.
 * @returns {Hit}
 */
function hitIn(run, part, query, match) {
  const page = spanAddress(run.page, part.span);
  if (match < 0) {
    return { name: run.name, page, role: "span id", excerpt: part.span };
  }
  return {
    name: run.name,
    page: `${page}&q=${encodeURIComponent(query)}`,
    role: part.role,
    excerpt: excerptAround(part.text, match),
  };
}

/**
 * @param {string} text
 * @param {number} match
 */
function excerptAround(text, match) {
  const start = Math.max(match - CHARACTERS_BEFORE_MATCH, 0);
  const slice = text.slice(start, match + CHARACTERS_FROM_MATCH);
  // It is copied a character at a time, since a slice would keep its whole chunk in memory.
  const excerpt = [...slice].map(spaceIfControl).join("");
  return start > 0 ? `…${excerpt}` : excerpt;
}

/** @param {string} character */
function spaceIfControl(character) {
  return character < " " ? " " : character;
}
