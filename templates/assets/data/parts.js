// Reading the parts of spans out of text chunks. Only this module knows how a chunk is laid out,
// and how a span or a part links to a part. src/archive/part.rs writes both.

/** @import { ChunkUse, Part } from "../types.js" */
import { loadText } from "./load.js";

const FIELD_SEPARATOR = "\0";
const PART_FIELDS = 7;
const MOST_RECENT_CHUNKS = 32;

/**
 * Where a part is: which of the run's chunks, and which part of that.
 * @typedef {{chunkIndex: number, position: number}} Place
 */

/**
 * The fields of the chunks used last, the oldest first.
 * @type {Map<string, Promise<string[]>>}
 */
const recentChunks = new Map();

/**
 * A span's parts, in order.
 * @param {number[]} body For each chain of parts, the chunk index and the position of its last.
 * @param {ChunkUse[]} chunks The run's.
 */
export async function loadBody(body, chunks) {
  const parts = [];
  for (let index = body.length - 2; index >= 0; index -= 2) {
    let part = await loadPart({ chunkIndex: body[index], position: body[index + 1] }, chunks);
    parts.push(part);
    while (part.previous) {
      part = await loadPart(follow(part.previous, part), chunks);
      parts.push(part);
    }
  }
  return parts.reverse();
}

/**
 * For each message that a `history` part lists, a function that loads it.
 * @param {Part & Place} history
 * @param {ChunkUse[]} chunks
 */
export function messageLoaders(history, chunks) {
  const links = history.text.split(" ");
  return links.map((link) => () => loadPart(follow(link, history), chunks));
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
 * @param {string} link A position in the same chunk, or `back:position` for that many chunks back.
 * @param {Place} from
 * @returns {Place}
 */
function follow(link, from) {
  const colon = link.indexOf(":");
  const back = colon < 0 ? 0 : Number(link.slice(0, colon));
  return { chunkIndex: from.chunkIndex - back, position: Number(link.slice(colon + 1)) };
}

/**
 * @param {Place} place
 * @param {ChunkUse[]} chunks
 * @returns {Promise<Part & Place>}
 */
async function loadPart(place, chunks) {
  const [chunk] = chunks[place.chunkIndex];
  const fields = await loadFields(chunk);
  return { ...partAt(chunk, fields, place.position), ...place };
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
