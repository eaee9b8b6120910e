// Reading the parts of spans out of text chunks. Only this module knows how a chunk is laid out,
// and how a span or a part links to a part. src/archive/part.rs writes both.

/** @import { BodyRow, TextChunk } from "../payload.js" */
import { loadText } from "./load.js";

const FIELD_SEPARATOR = "\0";
const PART_FIELDS = 7;
const MOST_RECENT_CHUNKS = 32;

/**
 * @typedef {object} Part
 * @property {number} slot
 * @property {string} span
 * @property {string} role
 * @property {string} label
 * @property {string} previous
 * @property {string} text
 * @property {string} markup
 * @property {string} chunk
 */

/**
 * Where a part is: which of the run's chunks, and which part of that.
 * @typedef {{chunk_index: number, position: number}} Place
 */

/**
 * The fields of the chunks used last, the oldest first.
 * @type {Map<string, Promise<string[]>>}
 */
const recentChunks = new Map();

/**
 * A span's parts, in order.
 * @param {BodyRow | null} body
 * @param {TextChunk[]} chunks The run's.
 */
export async function loadBody(body, chunks) {
  if (!body) {
    return [];
  }
  const parts = await loadChain(body, chunks);
  if (!body.continuation) {
    return parts;
  }
  return parts.concat(await loadChain(body.continuation, chunks));
}

/**
 * A part and all those before it, in order.
 * @param {Place} last
 * @param {TextChunk[]} chunks
 */
async function loadChain(last, chunks) {
  let part = await loadPart(last, chunks);
  const parts = [part];
  while (part.previous) {
    part = await loadPart(follow(part.previous, part), chunks);
    parts.push(part);
  }
  return parts.reverse();
}

/**
 * For each message that a `history` part lists, a function that loads it.
 * @param {Part & Place} history
 * @param {TextChunk[]} chunks
 */
export function messageLoaders(history, chunks) {
  const loaders = [];
  for (const entry of entriesOf(history)) {
    for (let index = 0; index < entry.count; index++) {
      loaders.push(() => loadMessage(entry, index, chunks));
    }
  }
  return loaders;
}

/**
 * An entry is one message, or with `*count` an earlier history that holds that many.
 * @param {Part & Place} history
 */
function entriesOf(history) {
  return history.text.split(" ").map((entry) => {
    const [link, count = "1"] = entry.split("*");
    return { place: follow(link, history), count: Number(count) };
  });
}

/**
 * @param {{place: Place, count: number}} entry
 * @param {number} index Among the entry's messages.
 * @param {TextChunk[]} chunks
 * @returns {Promise<Part & Place>}
 */
async function loadMessage(entry, index, chunks) {
  const part = await loadPart(entry.place, chunks);
  if (entry.count === 1) {
    return part;
  }
  // The entries of such a history are all of one size.
  const entries = entriesOf(part);
  const size = entries[0].count;
  return loadMessage(entries[Math.floor(index / size)], index % size, chunks);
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
  return { chunk_index: from.chunk_index - back, position: Number(link.slice(colon + 1)) };
}

/**
 * @param {Place} place
 * @param {TextChunk[]} chunks
 * @returns {Promise<Part & Place>}
 */
async function loadPart({ chunk_index, position }, chunks) {
  const chunk = chunks[chunk_index].name;
  const fields = await loadFields(chunk);
  return { ...partAt(chunk, fields, position), chunk_index, position };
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
