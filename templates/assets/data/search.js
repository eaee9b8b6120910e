// Searching the text of spans, a chunk at a time.

/** @import { Part } from "./parts.js" */
import { yieldToBrowser } from "../job.js";
import { queryPattern } from "../text/query.js";
import { loadText } from "./load.js";
import { partsIn } from "./parts.js";

const CHUNKS_LOADED_AHEAD = 6;
const CHUNKS_BETWEEN_PAUSES = 4;

/**
 * @typedef {object} SearchOptions
 * @property {AbortSignal} signal
 * @property {(part: Part) => void} onMatch
 * @property {(share: number) => void} onProgress
 */

/**
 * Finds each part whose text matches, or whose span has the query as its id.
 * @param {string[]} chunks
 * @param {string} query
 * @param {SearchOptions} options
 */
export async function searchChunks(chunks, query, { signal, onMatch, onProgress }) {
  const loading = chunks.slice(0, CHUNKS_LOADED_AHEAD).map((chunk) => loadText(chunk));
  for (const [index, chunk] of chunks.entries()) {
    const upcoming = chunks[index + CHUNKS_LOADED_AHEAD];
    if (upcoming) {
      loading.push(loadText(upcoming));
    }
    const text = await loading.shift();
    if (signal.aborted) {
      return;
    }

    for (const part of matchingParts(chunk, text ?? "", query)) {
      onMatch(part);
    }

    const done = index + 1;
    onProgress(done / chunks.length);
    if (done % CHUNKS_BETWEEN_PAUSES === 0) {
      await yieldToBrowser();
    }
  }
}

/**
 * @param {string} chunk
 * @param {string} text
 * @param {string} query
 */
function matchingParts(chunk, text, query) {
  const pattern = queryPattern(query);
  if (!pattern.test(text)) {
    return [];
  }

  const id = query.toLowerCase();
  return partsIn(chunk, text).filter((part) => {
    if (part.span.toLowerCase() === id) {
      return true;
    }
    // The text of a history is only references to other parts.
    return part.role !== "history" && pattern.test(part.text);
  });
}
