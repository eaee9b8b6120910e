// The data that src/payload writes. This file is only for the type checker. Times are microseconds.

// On every page.

/**
 * @typedef {object} TableData
 * @property {string[]} fields
 * @property {number} count
 * @property {unknown[][]} rows
 * @property {number} block_rows
 * @property {string[]} blocks
 */

/** @typedef {[name: string, slot: number]} ChunkUse */

/** @typedef {[text: string, tokens: string]} Notes */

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
 * @typedef {object} LiveData
 * @property {Record<string, string>} changed
 * @property {Record<string, number>} grew
 */

// The run page.

/**
 * @typedef {[
 *   requested: string,
 *   answered: string,
 *   attempt: number,
 *   finish: string,
 *   firstToken: number | null,
 *   classes: (number | null)[] | null,
 *   reasoning: number | null,
 *   usd: number | null,
 *   owner: number,
 * ]} CallCells
 */

/**
 * @typedef {object} SpanRow
 * @property {string} id
 * @property {number} parent
 * @property {number} end
 * @property {number} depth
 * @property {string} kind
 * @property {string} label
 * @property {string} target
 * @property {string} state
 * @property {string} error
 * @property {string | null} start
 * @property {number | null} duration
 * @property {number | null} self_time
 * @property {number} inferred
 * @property {number[]} bar
 * @property {number} turn
 * @property {number} step
 * @property {number | null} tokens
 * @property {number | null} usd
 * @property {number} lacks
 * @property {number[]} body
 * @property {CallCells | null} call
 */

/**
 * @typedef {object} StripData
 * @property {number} length
 * @property {number[][]} model
 * @property {number[][]} tools
 * @property {number[][]} context
 * @property {number[][]} cost
 * @property {number[][]} errors
 * @property {number[][]} gaps
 */

/**
 * @typedef {object} ModelData
 * @property {string} name
 * @property {number} calls
 * @property {number[] | null} tokens
 * @property {number | null} usd
 * @property {number} lacks
 * @property {number[] | null} rates
 */

/**
 * @typedef {object} RunData
 * @property {"run"} kind
 * @property {string} key
 * @property {string} origin
 * @property {TableData} spans
 * @property {StripData | null} strip
 * @property {ChunkUse[]} chunks
 * @property {ModelData[]} models
 * @property {Notes | null} notes
 * @property {boolean} has_text
 * @property {boolean} has_tools
 */

/**
 * @typedef {object} Suspect
 * @property {string} span_id
 * @property {string} side
 * @property {string} reason
 * @property {string} evidence
 */

/**
 * @typedef {object} Related
 * @property {[relation: string, name: string, page: string][]} links
 * @property {Suspect[]} suspects
 */

// The diff page.

/**
 * @typedef {[
 *   id: string,
 *   kind: string,
 *   label: string,
 *   target: string,
 *   state: string,
 *   duration: number | null,
 *   body: number[],
 * ]} StepCells
 */

/**
 * @typedef {object} LineRow
 * @property {string} kind
 * @property {number} same_by_index
 * @property {number} suspect
 * @property {StepCells | null} a
 * @property {StepCells | null} b
 */

/**
 * @typedef {object} DiffData
 * @property {"diff"} kind
 * @property {TableData} lines
 * @property {number[][]} stretches
 * @property {number | null} lead
 * @property {string[]} pages
 * @property {ChunkUse[][]} chunks
 */

// The index.

/**
 * @typedef {object} RunRow
 * @property {string} page
 * @property {string} id
 * @property {string} name
 * @property {string} task
 * @property {string} verdict
 * @property {number} baseline
 * @property {string} file
 * @property {string} models
 * @property {number} start
 * @property {number | null} active
 * @property {number | null} model_calls
 * @property {number} tool_calls
 * @property {number} errors
 * @property {number | null} tokens
 * @property {number | null} usd
 * @property {number} lacks
 * @property {string[]} findings
 * @property {[name: string, page: string][]} diffs
 * @property {[id: string, isBaseline: boolean] | null} unpaired
 */

/**
 * @typedef {object} TaskRow
 * @property {string} name
 * @property {string} change
 * @property {string} before
 * @property {string} after
 * @property {number | null} usd_before
 * @property {number | null} usd_after
 * @property {string} reason
 * @property {string} page
 */

/**
 * @typedef {object} FileRow
 * @property {string} file
 * @property {string} outcome
 * @property {string} message
 */

/**
 * @typedef {object} SearchRow
 * @property {ChunkUse[]} chunks
 * @property {string[]} dropped
 */

/**
 * @typedef {object} IndexData
 * @property {"index"} kind
 * @property {number} batch
 * @property {TableData} runs
 * @property {TableData | null} tasks
 * @property {TableData} files
 * @property {TableData} search
 * @property {Notes | null} notes
 */

export {};
