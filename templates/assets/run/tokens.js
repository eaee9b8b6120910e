// The classes of token, each of which has a price of its own.

/** @import { TokenRow } from "../payload.js" */

/** @typedef {keyof TokenRow} TokenClass */

/**
 * A count or a price for each class.
 * @typedef {Record<TokenClass, number>} ByClass
 */

/**
 * In the order of the tables, and of the prices in the URL.
 * @type {Record<TokenClass, string>}
 */
export const CLASS_TITLES = {
  uncached: "Uncached input",
  cache_read: "Cache read",
  cache_write_5m: "Cache write 5m",
  cache_write_1h: "Cache write 1h",
  output: "Output",
};

export const TOKEN_CLASSES = /** @type {TokenClass[]} */ (Object.keys(CLASS_TITLES));

/**
 * @param {number[]} numbers In the order of `TOKEN_CLASSES`.
 * @returns {ByClass}
 */
export function byClass([uncached, cache_read, cache_write_5m, cache_write_1h, output]) {
  return { uncached, cache_read, cache_write_5m, cache_write_1h, output };
}
