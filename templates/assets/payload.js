// The data that src/payload/ writes. Times are microseconds unless they say otherwise.
// This file is generated: `INSTA_UPDATE=always cargo test payload_types` writes it anew.
// Do that before you import a new class from it, or the build will refuse the import.

/**
 * Tells the type checker which rows some data holds. The property is never there.
 * @template R
 * @typedef {{holds?: R}} Holding
 */

/**
 * A row as it is written. It stays an array, with the names on its class: a million objects of
 * twenty fields are slow to make.
 * @template R
 * @typedef {any[] & Holding<R>} Cells
 */

/** Where a span is on the run's timeline, and the turn that it is drawn against. */
export class BarRow {
  #cells;

  /** @param {Cells<BarRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get start() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get end() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get turn_start() {
    return this.#cells[2];
  }

  /** @returns {number} */
  get turn_end() {
    return this.#cells[3];
  }
}

/** Where the last part of a span's text is. Each part links to the one before it. */
export class BodyRow {
  #cells;

  /** @param {Cells<BodyRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /**
   * Among the run's chunks.
   * @returns {number}
   */
  get chunk_index() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get position() {
    return this.#cells[1];
  }

  /**
   * The same for the text that follows, if the span was continued in another file.
   * @returns {PlaceRow | null}
   */
  get continuation() {
    return this.#cells[2] ? new PlaceRow(this.#cells[2]) : null;
  }
}

export class CallRow {
  #cells;

  /** @param {Cells<CallRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get requested() {
    return this.#cells[0];
  }

  /** @returns {string} */
  get answered() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get attempt() {
    return this.#cells[2];
  }

  /** @returns {string} */
  get finish_reason() {
    return this.#cells[3];
  }

  /**
   * The row of the turn or agent that made it.
   * @returns {number}
   */
  get owner() {
    return this.#cells[4];
  }

  /** @returns {TokenRow | null} */
  get tokens() {
    return this.#cells[5] ? new TokenRow(this.#cells[5]) : null;
  }

  /**
   * With the cache.
   * @returns {number | null}
   */
  get input_tokens() {
    return this.#cells[6] ?? null;
  }

  /** @returns {number | null} */
  get cached_tokens() {
    return this.#cells[7] ?? null;
  }

  /** @returns {number | null} */
  get output_tokens() {
    return this.#cells[8] ?? null;
  }

  /**
   * Of this call alone.
   * @returns {number | null}
   */
  get usd() {
    return this.#cells[9] ?? null;
  }

  /** @returns {number | null} */
  get reasoning_tokens() {
    return this.#cells[10] ?? null;
  }

  /**
   * The wait for it.
   * @returns {number | null}
   */
  get first_token() {
    return this.#cells[11] ?? null;
  }
}

/**
 * @typedef {object} Cause
 * @property {string} span_id
 * @property {Culprit} side
 * @property {string} reason
 *   One sentence. What stands between backticks is from the trace.
 * @property {string} evidence
 */

/**
 * @typedef {(
 *   | "regressed"
 *   | "flaky"
 *   | "still failing"
 *   | "fixed"
 *   | "new"
 *   | "missing"
 *   | "unscored"
 *   | "still passing"
 * )} Change
 */

/**
 * @typedef {object} ComparedRun
 * @property {string} page
 * @property {Array<TextChunk>} chunks
 */

export class ContextRow {
  #cells;

  /** @param {Cells<ContextRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get time() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get cached_tokens() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get uncached_tokens() {
    return this.#cells[2];
  }
}

/**
 * @typedef {object} CostChange
 * @property {number} usd
 * @property {string} figure
 *   With its sign, and its mark if it is only a bound.
 */

export class CostRow {
  #cells;

  /** @param {Cells<CostRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get time() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get usd_so_far() {
    return this.#cells[1];
  }
}

/**
 * @typedef {(
 *   | "model"
 *   | "tool"
 *   | "environment"
 *   | "unknown"
 * )} Culprit
 */

/**
 * @typedef {object} DiffData
 * @property {"DiffData"} kind
 * @property {TableData & Holding<LineRow>} lines
 * @property {Array<EqualLines>} stretches
 * @property {number | null} lead
 *   The line to open with: the first suspect's, else the first divergence.
 * @property {ComparedRun} a
 * @property {ComparedRun} b
 */

/**
 * @typedef {object} DiffLink
 * @property {string} name
 *   Of the other run.
 * @property {string} page
 */

/**
 * A stretch of equal lines that is long enough to fold.
 * @typedef {object} EqualLines
 * @property {number} start
 * @property {number} end
 */

export class ErrorRow {
  #cells;

  /** @param {Cells<ErrorRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get time() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get row() {
    return this.#cells[1];
  }
}

export class FileRow {
  #cells;

  /** @param {Cells<FileRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get file() {
    return this.#cells[0];
  }

  /** @returns {Outcome} */
  get outcome() {
    return this.#cells[1];
  }

  /** @returns {string} */
  get message() {
    return this.#cells[2];
  }
}

export class GapRow {
  #cells;

  /** @param {Cells<GapRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get time() {
    return this.#cells[0];
  }

  /**
   * How long the run was idle there.
   * @returns {number}
   */
  get length() {
    return this.#cells[1];
  }
}

/**
 * @typedef {object} IndexData
 * @property {"IndexData"} kind
 * @property {number} batch_count
 *   The runs after this many are the baseline's.
 * @property {TableData & Holding<RunRow>} runs
 * @property {TableData & Holding<TaskRow> | null} tasks
 * @property {TableData & Holding<FileRow>} files
 * @property {TableData & Holding<SearchRow>} search
 *   In the order of the runs.
 * @property {Notes | null} notes
 */

/**
 * @typedef {(
 *   | "session"
 *   | "virtual"
 *   | "agent"
 *   | "turn"
 *   | "step"
 *   | "group"
 *   | "model"
 *   | "tool"
 *   | "wait"
 *   | "echo"
 *   | "other"
 * )} Kind
 */

export class LineRow {
  #cells;

  /** @param {Cells<LineRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {Match} */
  get kind() {
    return this.#cells[0];
  }

  /** @returns {StepRow | null} */
  get a() {
    return this.#cells[1] ? new StepRow(this.#cells[1]) : null;
  }

  /** @returns {StepRow | null} */
  get b() {
    return this.#cells[2] ? new StepRow(this.#cells[2]) : null;
  }

  /**
   * Whether A's step equals the step of B that has the same index.
   * @returns {boolean}
   */
  get is_same_by_index() {
    return this.#cells[3] ?? false;
  }

  /**
   * Of the suspect in B's step, counting from 1.
   * @returns {number | null}
   */
  get suspect_rank() {
    return this.#cells[4] ?? null;
  }
}

export class LinkRow {
  #cells;

  /** @param {Cells<LinkRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /**
   * What the other run is to this one, as the words that go before its name.
   * @returns {string}
   */
  get relation() {
    return this.#cells[0];
  }

  /** @returns {string} */
  get name() {
    return this.#cells[1];
  }

  /** @returns {string} */
  get page() {
    return this.#cells[2];
  }
}

/**
 * @typedef {object} LiveData
 * @property {Record<string, string>} changed
 *   The pages that have changed during this watch, with their stamps.
 * @property {Record<string, number>} grew
 *   When each run last grew, in Unix milliseconds.
 */

/** A call, or several that are too close to tell apart. */
export class MarkRow {
  #cells;

  /** @param {Cells<MarkRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get start() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get end() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get row() {
    return this.#cells[2];
  }
}

/**
 * @typedef {(
 *   | "same"
 *   | "changed"
 *   | "only_a"
 *   | "only_b"
 * )} Match
 */

export class ModelRow {
  #cells;

  /** @param {Cells<ModelRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get name() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get calls() {
    return this.#cells[1];
  }

  /** @returns {TokenRow | null} */
  get tokens() {
    return this.#cells[2] ? new TokenRow(this.#cells[2]) : null;
  }

  /** @returns {number | null} */
  get usd() {
    return this.#cells[3] ?? null;
  }

  /** @returns {RateRow | null} */
  get rates() {
    return this.#cells[4] ? new RateRow(this.#cells[4]) : null;
  }

  /**
   * The log has only part of the usage.
   * @returns {boolean}
   */
  get is_undercounted() {
    return this.#cells[5] ?? false;
  }

  /** @returns {boolean} */
  get has_unpriced_calls() {
    return this.#cells[6] ?? false;
  }
}

/**
 * @typedef {object} Notes
 * @property {string} text
 * @property {string} markup
 *   Its Markdown tokens as JSON, if it has any.
 */

/**
 * @typedef {object} OtherRun
 * @property {string} id
 * @property {boolean} is_baseline
 */

/**
 * @typedef {(
 *   | "unreadable"
 *   | "warning"
 *   | "skipped"
 * )} Outcome
 */

export class PlaceRow {
  #cells;

  /** @param {Cells<PlaceRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get chunk_index() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get position() {
    return this.#cells[1];
  }
}

/** Dollars per million tokens. */
export class RateRow {
  #cells;

  /** @param {Cells<RateRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get uncached() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get cache_read() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get cache_write_5m() {
    return this.#cells[2];
  }

  /** @returns {number} */
  get cache_write_1h() {
    return this.#cells[3];
  }

  /** @returns {number} */
  get output() {
    return this.#cells[4];
  }
}

/**
 * @typedef {object} Related
 * @property {Array<Cells<LinkRow>>} links
 * @property {Cause | null} likely_cause
 */

/**
 * @typedef {object} RunData
 * @property {"RunData"} kind
 * @property {string} key
 *   The name of the page.
 * @property {string} origin
 *   Unix nanoseconds, which the spans' starts count from.
 * @property {TableData & Holding<SpanRow>} spans
 * @property {StripData | null} strip
 * @property {Array<TextChunk>} chunks
 * @property {Array<Cells<ModelRow>>} models
 * @property {Notes | null} notes
 * @property {boolean} has_text
 * @property {boolean} has_tools
 */

export class RunRow {
  #cells;

  /** @param {Cells<RunRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get page() {
    return this.#cells[0];
  }

  /** @returns {string} */
  get id() {
    return this.#cells[1];
  }

  /** @returns {string} */
  get name() {
    return this.#cells[2];
  }

  /** @returns {string} */
  get task() {
    return this.#cells[3];
  }

  /** @returns {Verdict} */
  get verdict() {
    return this.#cells[4];
  }

  /**
   * Names the group of failures that it is in, if any.
   * @returns {string | null}
   */
  get cause() {
    return this.#cells[5] ?? null;
  }

  /** @returns {string} */
  get file() {
    return this.#cells[6];
  }

  /** @returns {string} */
  get models() {
    return this.#cells[7];
  }

  /**
   * Unix milliseconds, unless the log has no clock.
   * @returns {number | null}
   */
  get start() {
    return this.#cells[8] ?? null;
  }

  /** @returns {number | null} */
  get active() {
    return this.#cells[9] ?? null;
  }

  /** @returns {number | null} */
  get model_calls() {
    return this.#cells[10] ?? null;
  }

  /** @returns {number} */
  get tool_calls() {
    return this.#cells[11];
  }

  /** @returns {number} */
  get errors() {
    return this.#cells[12];
  }

  /** @returns {Array<string>} */
  get findings() {
    return this.#cells[13];
  }

  /** @returns {Array<DiffLink>} */
  get diffs() {
    return this.#cells[14];
  }

  /** @returns {number | null} */
  get tokens() {
    return this.#cells[15] ?? null;
  }

  /** @returns {number | null} */
  get usd() {
    return this.#cells[16] ?? null;
  }

  /**
   * The log has only part of the usage.
   * @returns {boolean}
   */
  get is_undercounted() {
    return this.#cells[17] ?? false;
  }

  /** @returns {boolean} */
  get has_unpriced_calls() {
    return this.#cells[18] ?? false;
  }

  /** @returns {boolean} */
  get is_baseline() {
    return this.#cells[19] ?? false;
  }

  /**
   * The run to compare with on the command line, if that pair has no page.
   * @returns {OtherRun | null}
   */
  get unpaired() {
    return this.#cells[20] ?? null;
  }
}

export class SearchRow {
  #cells;

  /** @param {Cells<SearchRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {Array<TextChunk>} */
  get chunks() {
    return this.#cells[0];
  }

  /**
   * Spans that are in the chunks but belong to another run.
   * @returns {Array<string>}
   */
  get dropped() {
    return this.#cells[1];
  }
}

export class SpanRow {
  #cells;

  /** @param {Cells<SpanRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get id() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get parent() {
    return this.#cells[1];
  }

  /**
   * The row after its last descendant.
   * @returns {number}
   */
  get end() {
    return this.#cells[2];
  }

  /** @returns {number} */
  get depth() {
    return this.#cells[3];
  }

  /** @returns {Kind} */
  get kind() {
    return this.#cells[4];
  }

  /** @returns {string} */
  get label() {
    return this.#cells[5];
  }

  /** @returns {string} */
  get target() {
    return this.#cells[6];
  }

  /**
   * Counts from 1, and is 0 outside any turn.
   * @returns {number}
   */
  get turn() {
    return this.#cells[7];
  }

  /**
   * Counts from 1, and is 0 outside any step.
   * @returns {number}
   */
  get step() {
    return this.#cells[8];
  }

  /** @returns {BarRow} */
  get bar() {
    return new BarRow(this.#cells[9]);
  }

  /**
   * Nanoseconds after the run's origin, unless the log does not tell.
   * @returns {string | null}
   */
  get start() {
    return this.#cells[10] ?? null;
  }

  /** @returns {number | null} */
  get duration() {
    return this.#cells[11] ?? null;
  }

  /** @returns {number | null} */
  get self_time() {
    return this.#cells[12] ?? null;
  }

  /** @returns {BodyRow | null} */
  get body() {
    return this.#cells[13] ? new BodyRow(this.#cells[13]) : null;
  }

  /**
   * The log has no start or no end for it; the neighbouring events stand in.
   * @returns {boolean}
   */
  get is_inferred() {
    return this.#cells[14] ?? false;
  }

  /**
   * Of the span and its descendants, as is `usd`.
   * @returns {number | null}
   */
  get tokens() {
    return this.#cells[15] ?? null;
  }

  /** @returns {number | null} */
  get usd() {
    return this.#cells[16] ?? null;
  }

  /** @returns {CallRow | null} */
  get call() {
    return this.#cells[17] ? new CallRow(this.#cells[17]) : null;
  }

  /**
   * The log has only part of the usage.
   * @returns {boolean}
   */
  get is_undercounted() {
    return this.#cells[18] ?? false;
  }

  /** @returns {boolean} */
  get has_unpriced_calls() {
    return this.#cells[19] ?? false;
  }

  /** @returns {State | null} */
  get state() {
    return this.#cells[20] ?? null;
  }

  /** @returns {string | null} */
  get error() {
    return this.#cells[21] ?? null;
  }
}

/**
 * @typedef {(
 *   | "recovered"
 *   | "error"
 *   | "interrupted"
 *   | "unfinished"
 * )} State
 */

export class StepRow {
  #cells;

  /** @param {Cells<StepRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get id() {
    return this.#cells[0];
  }

  /** @returns {Kind} */
  get kind() {
    return this.#cells[1];
  }

  /** @returns {string} */
  get label() {
    return this.#cells[2];
  }

  /** @returns {string} */
  get target() {
    return this.#cells[3];
  }

  /** @returns {number | null} */
  get duration() {
    return this.#cells[4] ?? null;
  }

  /** @returns {BodyRow | null} */
  get body() {
    return this.#cells[5] ? new BodyRow(this.#cells[5]) : null;
  }

  /** @returns {State | null} */
  get state() {
    return this.#cells[6] ?? null;
  }

  /**
   * `--content` has left out none of its text.
   * @returns {boolean}
   */
  get is_whole() {
    return this.#cells[7] ?? false;
  }
}

/**
 * Its times are on the run's timeline, from which idle time is cut out.
 * @typedef {object} StripData
 * @property {number} length
 * @property {Array<Cells<MarkRow>>} model
 * @property {Array<Cells<MarkRow>>} tools
 * @property {Array<Cells<ContextRow>>} context
 *   The main agent's prompts.
 * @property {Array<Cells<CostRow>>} cost
 * @property {string} total_cost
 *   Of the whole run, as a reader wants it.
 * @property {Array<Cells<ErrorRow>>} errors
 * @property {Array<Cells<GapRow>>} gaps
 */

/**
 * @typedef {object} TableData
 * @property {number} count
 * @property {unknown} rows
 *   The first rows.
 * @property {number} block_rows
 * @property {Array<string>} blocks
 *   The chunks that have the other rows.
 */

export class TaskRow {
  #cells;

  /** @param {Cells<TaskRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {string} */
  get name() {
    return this.#cells[0];
  }

  /** @returns {Change} */
  get change() {
    return this.#cells[1];
  }

  /**
   * How many of its runs passed, as a fraction.
   * @returns {string}
   */
  get before() {
    return this.#cells[2];
  }

  /** @returns {string} */
  get after() {
    return this.#cells[3];
  }

  /** @returns {number | null} */
  get usd() {
    return this.#cells[4] ?? null;
  }

  /** @returns {boolean} */
  get is_undercounted() {
    return this.#cells[5] ?? false;
  }

  /** @returns {boolean} */
  get has_unpriced_calls() {
    return this.#cells[6] ?? false;
  }

  /** @returns {CostChange | null} */
  get cost_change() {
    return this.#cells[7] ?? null;
  }

  /** @returns {string} */
  get reason() {
    return this.#cells[8];
  }

  /** @returns {string} */
  get page() {
    return this.#cells[9];
  }
}

/**
 * A chunk with some of a run's text.
 * @typedef {object} TextChunk
 * @property {string} name
 * @property {number} slot
 *   What marks the run's parts among those of others.
 */

/** Tokens in disjoint classes. A class that the log does not count is 0. */
export class TokenRow {
  #cells;

  /** @param {Cells<TokenRow>} cells */
  constructor(cells) {
    this.#cells = cells;
  }

  /** @returns {number} */
  get uncached() {
    return this.#cells[0];
  }

  /** @returns {number} */
  get cache_read() {
    return this.#cells[1];
  }

  /** @returns {number} */
  get cache_write_5m() {
    return this.#cells[2];
  }

  /** @returns {number} */
  get cache_write_1h() {
    return this.#cells[3];
  }

  /** @returns {number} */
  get output() {
    return this.#cells[4];
  }
}

/**
 * @typedef {(
 *   | "passed"
 *   | "failed"
 *   | "error"
 *   | "unscored"
 * )} Verdict
 */
