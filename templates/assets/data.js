// Loading chunks, and the tables and span bodies that are kept in them.

const host = /** @type {Host} */ (window);

/** @type {Map<string, unknown>} */
const received = new Map();
host.tracesite = (name, payload) => received.set(name, payload);

/**
 * What a script of the site passes to `tracesite()`.
 * @param {string} path
 * @param {string} name
 */
async function loadPayload(path, name) {
  await host.tracesiteLoad(path).catch(() => {
    throw new Error(
      `${path} could not be loaded. The site may have been rebuilt or only partly copied; try reloading.`,
    );
  });
  const payload = received.get(name);
  received.delete(name);
  return payload;
}

/** @param {string} name */
async function loadText(name, path = `data/${name}.js`) {
  const binary = atob(String(await loadPayload(path, name)));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).text();
}

/**
 * The chunks used last.
 * @type {Map<string, Promise<string[]>>}
 */
const recentChunks = new Map();
const PART_FIELDS = 7;

/** @param {string} name */
function loadFields(name) {
  const fields = recentChunks.get(name) ?? loadText(name).then((text) => text.split("\0"));
  recentChunks.delete(name);
  recentChunks.set(name, fields);
  if (recentChunks.size > 32) recentChunks.delete(recentChunks.keys().next().value ?? "");
  return fields;
}

/**
 * @param {string} chunk
 * @param {string[]} fields
 * @param {number} position
 * @returns {Part}
 */
function partAt(chunk, fields, position) {
  const [slot, span, role, label, previous, text, markup] = fields.slice(
    position * PART_FIELDS,
    (position + 1) * PART_FIELDS,
  );
  return { slot: Number(slot), span, role, label, previous, text, markup, chunk };
}

/**
 * @param {string} reference A position in the same chunk, or `name:position`.
 * @param {string} from The chunk that the reference is in.
 */
async function loadPart(reference, from) {
  const [position, chunk = from] = reference.split(":").reverse();
  return partAt(chunk, await loadFields(chunk), Number(position));
}

/**
 * A span's parts, in order.
 * @param {number[]} body
 * @param {ChunkUse[]} chunks
 */
async function loadBody(body, chunks) {
  const parts = [];
  for (let index = body.length - 2; index >= 0; index -= 2) {
    let part = { previous: String(body[index + 1]), chunk: chunks[body[index]][0] };
    while (part.previous) {
      const loaded = await loadPart(part.previous, part.chunk);
      parts.push(loaded);
      part = loaded;
    }
  }
  return parts.reverse();
}

/**
 * Rows that load a block at a time. Block 0 is in the page.
 * @template R
 */
class Table {
  /** @param {TableData} data */
  constructor(data) {
    this.data = data;
    this.count = data.count;
    this.blocks = [data.rows];
    /** @type {Promise<unknown>[]} */
    this.loading = [Promise.resolve()];
    // A row stays an array, with its names on a prototype: a million objects of twenty fields are slow to make.
    this.Row = class {
      /** @param {unknown[]} cells */
      constructor(cells) {
        this.cells = cells;
      }
    };
    data.fields.forEach((name, column) => {
      Object.defineProperty(this.Row.prototype, name, {
        get() {
          return this.cells[column];
        },
      });
    });
  }

  /**
   * A table of rows that the page has made itself. It sees rows that are added to the list later.
   * @template Item
   * @param {Item[]} items
   * @returns {Table<Item>}
   */
  static of(items) {
    const table = new Table({ fields: [], count: 0, rows: items.map(() => []), block_rows: Infinity, blocks: [] });
    Object.defineProperty(table, "count", { get: () => items.length });
    return Object.assign(table, { at: (/** @type {number} */ index) => items[index], load: async () => {} });
  }

  /** @param {number} index */
  #place(index) {
    const beyond = index - this.data.rows.length;
    return beyond < 0 ? [0, index] : [1 + Math.floor(beyond / this.data.block_rows), beyond % this.data.block_rows];
  }

  /**
   * A row, if its block is loaded.
   * @param {number} index
   * @returns {R | undefined}
   */
  at(index) {
    const [block, offset] = this.#place(index);
    const cells = this.blocks[block]?.[offset];
    return cells && /** @type {R} */ (new this.Row(cells));
  }

  /** @param {number} index */
  load(index) {
    const [block] = this.#place(index);
    if (block > this.data.blocks.length) return Promise.resolve();
    this.loading[block] ??= loadText(this.data.blocks[block - 1]).then(
      (text) => (this.blocks[block] = JSON.parse(text)),
    );
    return this.loading[block];
  }

  /** @param {number} index */
  async get(index) {
    if (!this.at(index)) await this.load(index);
    return /** @type {R} */ (this.at(index));
  }

  /**
   * Visits rows in order without freezing the page, until `visit` returns true. Gives that row's index, else -1.
   * @param {(row: R, index: number) => unknown} visit
   * @param {{signal?: AbortSignal, from?: number, progress?: (share: number) => void}} [options]
   */
  async scan(visit, { signal, from = 0, progress } = {}) {
    for (let index = from; index < this.count && !signal?.aborted; index++) {
      let row = this.at(index);
      if (!row || index % 8192 === 8191) {
        this.load(Math.min(index + this.data.block_rows, this.count - 1));
        row = await this.get(index);
        await breathe();
        if (signal?.aborted) break;
        progress?.(index / this.count);
      }
      if (visit(row, index) === true) return index;
    }
    return -1;
  }
}
