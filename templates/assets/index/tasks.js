// The index's table of tasks, which compares each with the baseline.

/** @import { Table } from "../data/table.js" */
/** @import { TaskRow } from "../payload.js" */
/** @import { Column } from "../ui/grid.js" */
import { attrs } from "../ui/dom.js";
import { link } from "../ui/links.js";
import { pill, sentence } from "../ui/widgets.js";
import { costOf, UNKNOWN } from "../units.js";
import { Section } from "./section.js";

/** @type {Column<TaskRow>[]} */
const COLUMNS = [
  {
    title: "Task",
    classes: "grow",
    key: (task) => task.name,
    cell: (task) => attrs(link(task.page, task.name), { title: task.name }),
  },
  {
    title: "Change",
    classes: "medium",
    key: (task) => task.change,
    cell: (task) => pill(task.change),
  },
  {
    title: "Passed",
    classes: "medium",
    cell: (task) => `${task.before} → ${task.after}`,
  },
  {
    title: "Likely cause",
    classes: "grow triple wide",
    key: (task) => task.reason || null,
    cell: (task) => attrs(sentence(task.reason), { title: task.reason }),
  },
  {
    title: "Cost",
    classes: "num wide",
    key: (task) => task.usd,
    cell: (task) => costOf(task) || UNKNOWN,
  },
  {
    title: "Change in cost",
    classes: "num roomy wide",
    key: (task) => task.cost_change?.usd ?? null,
    cell: (task) => task.cost_change?.figure ?? UNKNOWN,
  },
];

/** @param {Table<TaskRow>} table */
export function tasksSection(table) {
  return new Section({
    name: "tasks",
    table,
    columns: COLUMNS,
    textOf: (task) => `${task.name} ${task.reason}`,
    isOfKind: (task, kind) => kind === "" || task.change === kind,
    pageOf: (task) => task.page,
  });
}
