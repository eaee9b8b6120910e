// Searching the text of spans, a chunk at a time.

/**
 * Matches the words in any letter case, also as JSON spells them inside a string.
 * @param {string} query
 */
function queryPattern(query) {
  const spellings = [query, JSON.stringify(query).slice(1, -1)];
  return new RegExp(spellings.map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|"), "i");
}

/**
 * Calls `found` for each part whose text matches, or whose span has the query as its id.
 * @param {string[]} names The chunks to search.
 * @param {string} query
 * @param {{signal: AbortSignal, found: (part: Part) => void, progress: (share: number) => void}} options
 */
async function searchChunks(names, query, { signal, found, progress }) {
  const AHEAD = 6;
  const [pattern, id] = [queryPattern(query), query.toLowerCase()];
  const texts = names.slice(0, AHEAD).map((name) => loadText(name));
  for (const [index, name] of names.entries()) {
    if (index + AHEAD < names.length) texts.push(loadText(names[index + AHEAD]));
    const text = (await texts.shift()) ?? "";
    if (signal.aborted) return;
    const fields = pattern.test(text) ? text.split("\0") : [];
    for (let position = 0; position < Math.floor(fields.length / PART_FIELDS); position++) {
      const part = partAt(name, fields, position);
      if (part.span.toLowerCase() === id || (part.role !== "history" && pattern.test(part.text))) found(part);
    }
    progress((index + 1) / names.length);
    if (index % 4 === 3) await breathe();
  }
}

/**
 * Text with its first matches marked.
 * @param {string} text
 * @param {string} query
 * @returns {Child[]}
 */
function highlighted(text, query) {
  if (!query) return [text];
  const pieces = text.split(new RegExp(`(${queryPattern(query).source})`, "i"), 41);
  const rest = text.slice(pieces.join("").length);
  return [...pieces.map((piece, index) => (index % 2 ? el("mark", "", piece) : piece)), rest];
}
