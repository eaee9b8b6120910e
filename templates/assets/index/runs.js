// The index's table of runs.

/** @import { Table } from "../data/table.js" */
/** @import { OtherRun, RunRow } from "../payload.js" */
/** @import { Column } from "../ui/grid.js" */
import { isRunning } from "../page/live.js";
import { attrs, el } from "../ui/dom.js";
import { link } from "../ui/links.js";
import { copyButton, pill, titled } from "../ui/widgets.js";
import { costOf, duration, grouped, tokensOf, UNKNOWN } from "../units.js";
import { Section } from "./section.js";

/** @type {Column<RunRow>[]} */
const COLUMNS = [
  {
    title: "Run",
    classes: "grow double",
    key: (run) => run.name.toLowerCase(),
    cell: nameCell,
  },
  {
    title: "Verdict",
    classes: "small",
    key: (run) => run.verdict,
    cell: (run) => (run.verdict === "unscored" ? UNKNOWN : pill(run.verdict)),
  },
  {
    title: "Models",
    classes: "grow wider soft",
    key: (run) => run.models,
    cell: (run) => el("span", "", run.models),
  },
  {
    title: "Started",
    classes: "date wider soft",
    key: (run) => run.start,
    cell: startOf,
  },
  {
    title: "Time",
    classes: "num wide",
    key: (run) => run.active,
    cell: (run) => duration(run.active),
  },
  countColumn("Calls", (run) => run.model_calls),
  countColumn("Tools", (run) => run.tool_calls),
  countColumn("Errors", (run) => run.errors),
  {
    title: "Tokens",
    classes: "num wide",
    key: (run) => run.tokens,
    cell: (run) => tokensOf(run) || UNKNOWN,
  },
  {
    title: "Cost",
    classes: "num",
    key: (run) => run.usd,
    cell: (run) => costOf(run) || UNKNOWN,
  },
  {
    title: "Diffs",
    classes: "diffs",
    cell: diffsCell,
  },
];

/**
 * @param {Table<RunRow>} table
 * @param {number} batchCount The runs after these are the baseline's.
 */
export function runsSection(table, batchCount) {
  return new Section({
    name: "runs",
    table,
    columns: COLUMNS,
    textOf,
    isOfKind,
    pageOf: (run) => run.page,
    unfilteredCount: batchCount,
  });
}

/** @param {RunRow} run */
function textOf(run) {
  const fields = [run.name, run.id, run.task, run.file, run.models, startOf(run), ...run.findings];
  return fields.join(" ");
}

/**
 * @param {RunRow} run
 * @param {string} kind
 */
function isOfKind(run, kind) {
  if (run.is_baseline) {
    return kind === "baseline";
  }
  if (kind === "errors") {
    return run.errors > 0;
  }
  return kind === "" || run.verdict === kind || run.cause === kind;
}

/**
 * @param {string} title
 * @param {(run: RunRow) => number | null} count
 * @returns {Column<RunRow>}
 */
function countColumn(title, count) {
  return { title, classes: "num tiny wide", key: count, cell: (run) => grouped(count(run)) };
}

/** @param {RunRow} run */
function startOf({ start }) {
  if (start === null) {
    return "no clock";
  }
  const toTheMinute = new Date(start).toISOString().slice(0, 16);
  return toTheMinute.replace("T", " ");
}

/** @param {RunRow} run */
function nameCell(run) {
  /** @type {HTMLElement[]} */
  const content = [attrs(link(run.page, run.name), { title: `${run.name}\n${run.file}` })];
  if (run.is_baseline) {
    content.push(pill("baseline"));
  }
  if (isRunning(run.page)) {
    content.push(pill("running", "live"));
  }
  if (run.findings.length > 0) {
    content.push(titled(run.findings.join(", "), "target wide"));
  }
  return content;
}

/** @param {RunRow} run */
function diffsCell(run) {
  if (run.diffs.length === 0 && run.unpaired) {
    return commandButton(`tracesite diff ${runArgument(run.unpaired)} ${runArgument(run)}`);
  }

  return run.diffs.map(({ name, page }, index) => {
    const label = index === 0 ? "diff" : index + 1;
    return attrs(link(page, label), { title: `Diff with ${name}` });
  });
}

/**
 * The id is cut at the first character that is not safe to paste into a shell.
 * @param {OtherRun} run
 */
function runArgument({ id, is_baseline }) {
  const folder = is_baseline ? "BASELINE" : "INPUT";
  const safeId = id.replace(/[^\w.:-].*/s, "");
  return `'${folder}#${safeId}'`;
}

/** @param {string} command */
function commandButton(command) {
  const title = `This pair has no page. With your folder's path, run: ${command}`;
  const button = copyButton("Command", () => command);
  return attrs(button, { title });
}
