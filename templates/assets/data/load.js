// Loading the site's data. On `file://` a page cannot fetch, so each file of data is a script that
// hands its content to `tracesite()`.

/** @import { Host } from "../loader.js" */

const host = /** @type {Host} */ (window);

/** @type {Map<string, unknown>} */
const received = new Map();
host.tracesite = (name, payload) => received.set(name, payload);

/**
 * What a script of the site passes to `tracesite()` under this name.
 * @param {string} path
 * @param {string} name
 */
export async function loadPayload(path, name) {
  try {
    await host.tracesiteLoad(path);
  } catch {
    const advice = "The site may have been rebuilt or only partly copied; try reloading.";
    throw new Error(`${path} could not be loaded. ${advice}`);
  }

  const payload = received.get(name);
  received.delete(name);
  return payload;
}

/**
 * The text of a chunk.
 * @param {string} name
 */
export async function loadText(name, path = `data/${name}.js`) {
  return unpack(String(await loadPayload(path, name)));
}

/** @param {string} base64 Text as zlib. */
export function unpack(base64) {
  const packed = new Response(fromBase64(base64)).body;
  const unpacked = packed?.pipeThrough(new DecompressionStream("deflate"));
  return new Response(unpacked).text();
}

/** @param {string} base64 */
function fromBase64(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) {
    bytes[index] = binary.charCodeAt(index);
  }
  return bytes;
}
