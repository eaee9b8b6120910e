// The data that src/payload writes. This file is only for the type checker. Times are microseconds.

/**
 * @typedef {{fields: string[], count: number, rows: unknown[][], block_rows: number, blocks: string[]}} TableData
 * @typedef {[name: string, slot: number]} ChunkUse
 * @typedef {[text: string, tokens: string]} Notes
 * @typedef {{slot: number, span: string, role: string, label: string, previous: string, text: string, markup: string,
 *   chunk: string}} Part
 */

/**
 * @typedef {[requested: string, answered: string, attempt: number, finish: string, firstToken: number | null,
 *   classes: (number | null)[] | null, reasoning: number | null, usd: number | null, owner: number]} CallCells
 * @typedef {{id: string, parent: number, end: number, depth: number, kind: string, label: string, target: string,
 *   state: string, error: string, start: string | null, duration: number | null, self_time: number | null,
 *   inferred: number, bar: number[], turn: number, step: number, tokens: number | null, usd: number | null,
 *   lacks: number, body: number[], call: CallCells | null}} SpanRow
 * @typedef {{length: number, model: number[][], tools: number[][], context: number[][], cost: number[][],
 *   errors: number[][], gaps: number[][]}} StripData
 * @typedef {{name: string, calls: number, tokens: number[] | null, usd: number | null, lacks: number,
 *   rates: number[] | null}} ModelData
 * @typedef {{kind: "run", key: string, origin: string, spans: TableData, strip: StripData | null, chunks: ChunkUse[],
 *   models: ModelData[], notes: Notes | null, has_text: boolean, has_tools: boolean}} RunData
 * @typedef {{span_id: string, side: string, reason: string, evidence: string}} Suspect
 * @typedef {{links: [relation: string, name: string, page: string][], suspects: Suspect[]}} Related
 */

/**
 * @typedef {[id: string, kind: string, label: string, target: string, state: string, duration: number | null,
 *   body: number[]]} StepCells
 * @typedef {{kind: string, same_by_index: number, suspect: number, a: StepCells | null, b: StepCells | null}} LineRow
 * @typedef {{kind: "diff", lines: TableData, stretches: number[][], lead: number | null, pages: string[],
 *   chunks: ChunkUse[][]}} DiffData
 */

/**
 * @typedef {{page: string, id: string, name: string, task: string, verdict: string, baseline: number, file: string,
 *   models: string, start: number, active: number | null, model_calls: number | null, tool_calls: number, errors: number,
 *   tokens: number | null, usd: number | null, lacks: number, findings: string[], diffs: [name: string, page: string][],
 *   unpaired: [id: string, isBaseline: boolean] | null}} RunRow
 * @typedef {{name: string, change: string, before: string, after: string, usd_before: number | null,
 *   usd_after: number | null, reason: string, page: string}} TaskRow
 * @typedef {{file: string, outcome: string, message: string}} FileRow
 * @typedef {{chunks: ChunkUse[], dropped: string[]}} SearchRow
 * @typedef {{kind: "index", batch: number, runs: TableData, tasks: TableData | null, files: TableData, search: TableData,
 *   notes: Notes | null}} IndexData
 */

/**
 * @typedef {{changed: Record<string, string>, grew: Record<string, number>}} LiveData
 * @typedef {Node | string | number | null | undefined | false} Child
 * @typedef {Window & typeof globalThis & {
 *   tracesiteLoad: (path: string) => Promise<unknown>,
 *   tracesite: (name: string, payload: unknown) => void,
 *   trustedTypes?: {createPolicy: (name: string, rules: {createScriptURL: (url: string) => string}) =>
 *     {createScriptURL: (url: string) => string}}}} Host
 */
