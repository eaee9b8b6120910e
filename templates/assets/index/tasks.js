// The index's table of tasks, which compares each with the baseline.

/** @import { Table } from "../data/table.js" */
/** @import { TaskRow } from "../payload.js" */
/** @import { Column } from "../ui/grid.js" */
import { attrs } from "../ui/dom.js";
import { link } from "../ui/links.js";
import { pill, sentence } from "../ui/widgets.js";
import { dollars } from "../units.js";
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
    key: (task) => task.usd_after,
    cell: (task) => dollars(task.usd_after),
  },
  {
    title: "Change in cost",
    classes: "num roomy wide",
    key: costChange,
    cell: (task) => signedDollars(costChange(task)),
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

/** @param {TaskRow} task */
function costChange(task) {
  if (task.usd_before === null || task.usd_after === null) {
    return null;
  }
  return task.usd_after - task.usd_before;
}

/** @param {number | null} usd */
function signedDollars(usd) {
  return usd !== null && usd > 0 ? `+${dollars(usd)}` : dollars(usd);
}
