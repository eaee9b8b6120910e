// Tables too long to load at once, and going through them without freezing the page.

/** @import { Cells, Holding, TableData } from "../payload.js" */
import { yieldToBrowser } from "../job.js";
import { loadText } from "./load.js";

const ROWS_BETWEEN_PAUSES = 8192;

/**
 * @typedef {object} ScanOptions
 * @property {number} [from] The row to start at.
 * @property {AbortSignal} [signal]
 * @property {(share: number) => void} [onProgress]
 */

/**
 * @template R
 * @typedef {new (cells: Cells<R>) => R} RowClass
 */

/**
 * Rows that load a block at a time. Block 0 is in the page.
 * @template R
 */
export class Table {
  #data;
  #Row;
  #blocks;
  /** @type {Promise<void>[]} */
  #loading = [Promise.resolve()];

  /**
   * @param {TableData & Holding<NoInfer<R>>} data
   * @param {RowClass<R>} Row
   */
  constructor(data, Row) {
    this.#data = data;
    this.#Row = Row;
    this.#blocks = [/** @type {Cells<R>[]} */ (data.rows)];
  }

  get count() {
    return this.#data.count;
  }

  /**
   * A row, if its block is loaded.
   * @param {number} index
   * @returns {R | undefined}
   */
  at(index) {
    const cells = this.#blocks[this.#blockOf(index)]?.[this.#offsetOf(index)];
    return cells && new this.#Row(cells);
  }

  /**
   * Loads the block that a row is in.
   * @param {number} index
   */
  load(index) {
    const block = this.#blockOf(index);
    if (block > this.#data.blocks.length) {
      return Promise.resolve();
    }
    this.#loading[block] ??= this.#loadBlock(block);
    return this.#loading[block];
  }

  /** @param {number} index */
  async get(index) {
    if (!this.at(index)) {
      await this.load(index);
    }
    return /** @type {R} */ (this.at(index));
  }

  /**
   * Calls `visitor` with each row in order.
   * @param {ScanOptions} options
   * @param {(row: R, index: number) => void} visitor
   */
  async visit(options, visitor) {
    await this.findIndex(options, (row, index) => {
      visitor(row, index);
      return false;
    });
  }

  /**
   * The index of the first row that is wanted, or -1.
   * @param {ScanOptions} options
   * @param {(row: R, index: number) => boolean} isWanted
   */
  async findIndex({ from = 0, signal, onProgress }, isWanted) {
    for (let index = from; index < this.count && !signal?.aborted; index++) {
      let row = this.at(index);
      if (!row || (index + 1) % ROWS_BETWEEN_PAUSES === 0) {
        row = await this.#pauseAt(index);
        if (signal?.aborted) {
          break;
        }
        onProgress?.(index / this.count);
      }
      if (isWanted(row, index)) {
        return index;
      }
    }
    return -1;
  }

  /**
   * Gets a row while the next block loads, and gives the browser a turn.
   * @param {number} index
   */
  async #pauseAt(index) {
    this.load(Math.min(index + this.#data.block_rows, this.count - 1));
    const row = await this.get(index);
    await yieldToBrowser();
    return row;
  }

  /** @param {number} block */
  async #loadBlock(block) {
    const text = await loadText(this.#data.blocks[block - 1]);
    this.#blocks[block] = JSON.parse(text);
  }

  /** @param {number} index */
  #blockOf(index) {
    const beyondPage = index - this.#blocks[0].length;
    return beyondPage < 0 ? 0 : 1 + Math.floor(beyondPage / this.#data.block_rows);
  }

  /** @param {number} index */
  #offsetOf(index) {
    const beyondPage = index - this.#blocks[0].length;
    return beyondPage < 0 ? index : beyondPage % this.#data.block_rows;
  }
}

/**
 * Rows that the page makes itself, so that there is nothing to load.
 * @template R
 * @extends {Table<R>}
 */
export class LocalTable extends Table {
  /** @type {R[]} */
  rows = [];

  constructor() {
    const nothingToLoad = { count: 0, rows: [], block_rows: Infinity, blocks: [] };
    super(nothingToLoad, /** @type {new (cells: unknown) => any} */ (Object));
  }

  get count() {
    return this.rows.length;
  }

  /** @param {number} index */
  at(index) {
    return this.rows[index];
  }
}
