// Reading the parts of spans out of text chunks. Only this module knows how a chunk is laid out,
// and how a span or a part refers to a part.

/** @import { ChunkUse, Part } from "../types.js" */
import { loadText } from "./load.js";

const FIELD_SEPARATOR = "\0";
const PART_FIELDS = 7;
const MOST_RECENT_CHUNKS = 32;

/**
 * The fields of the chunks used last, the oldest first.
 * @type {Map<string, Promise<string[]>>}
 */
const recentChunks = new Map();

/**
 * A span's parts, in order.
 * @param {number[]} body Pairs of an index in `chunks`, and the position there of a chain's end.
 * @param {ChunkUse[]} chunks
 */
export async function loadBody(body, chunks) {
  const parts = [];
  for (let index = body.length - 2; index >= 0; index -= 2) {
    let [chunk] = chunks[body[index]];
    let reference = String(body[index + 1]);
    while (reference) {
      const part = await loadPart(reference, chunk);
      parts.push(part);
      chunk = part.chunk;
      reference = part.previous;
    }
  }
  return parts.reverse();
}

/**
 * For each message that a `history` part lists, a function that loads it.
 * @param {Part} history
 */
export function messageLoaders(history) {
  const references = history.text.split(" ");
  return references.map((reference) => () => loadPart(reference, history.chunk));
}

/**
 * Every part in the text of a chunk.
 * @param {string} chunk
 * @param {string} text
 */
export function partsIn(chunk, text) {
  const fields = text.split(FIELD_SEPARATOR);
  const count = Math.floor(fields.length / PART_FIELDS);
  const parts = [];
  for (let position = 0; position < count; position++) {
    parts.push(partAt(chunk, fields, position));
  }
  return parts;
}

/**
 * @param {string} reference A position in the same chunk, or `name:position`.
 * @param {string} from The chunk that the reference is in.
 */
async function loadPart(reference, from) {
  const colon = reference.indexOf(":");
  const chunk = colon < 0 ? from : reference.slice(0, colon);
  const position = Number(reference.slice(colon + 1));
  return partAt(chunk, await loadFields(chunk), position);
}

/** @param {string} chunk */
function loadFields(chunk) {
  let fields = recentChunks.get(chunk);
  fields ??= loadText(chunk).then((text) => text.split(FIELD_SEPARATOR));

  recentChunks.delete(chunk);
  recentChunks.set(chunk, fields);
  if (recentChunks.size > MOST_RECENT_CHUNKS) {
    const [oldest] = recentChunks.keys();
    recentChunks.delete(oldest);
  }
  return fields;
}

/**
 * @param {string} chunk
 * @param {string[]} fields
 * @param {number} position
 * @returns {Part}
 */
function partAt(chunk, fields, position) {
  const start = position * PART_FIELDS;
  const [slot, span, role, label, previous, text, markup] = fields.slice(
    start,
    start + PART_FIELDS,
  );
  return { slot: Number(slot), span, role, label, previous, text, markup, chunk };
}
