// A model call is sent every message so far, and its body holds them as one `history` part. This
// opens that part up, and leaves the messages that earlier calls had unloaded.

/** @import { Part } from "./parts.js" */
/** @import { BodyRow, TextChunk } from "../payload.js" */
import { loadBody, messageLoaders } from "./parts.js";

/**
 * @typedef {object} Conversation
 * @property {(() => Promise<Part>)[]} earlier Loaders of the messages that earlier calls had too.
 * @property {Part[]} fresh The messages that are new in this call.
 * @property {Part[]} own The span's other parts.
 */

/**
 * @param {BodyRow | null} body
 * @param {TextChunk[]} chunks
 * @returns {Promise<Conversation>}
 */
export async function loadConversation(body, chunks) {
  const parts = await loadBody(body, chunks);
  const history = parts.find((part) => part.role === "history");
  if (!history) {
    return { earlier: [], fresh: [], own: parts };
  }

  const loaders = messageLoaders(history, chunks);
  const freshCount = Number(history.label);
  const firstFresh = loaders.length - freshCount;
  return {
    earlier: loaders.slice(0, firstFresh),
    fresh: await Promise.all(loaders.slice(firstFresh).map((load) => load())),
    own: parts.filter((part) => part !== history),
  };
}
