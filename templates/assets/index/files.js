// The index's table of the files that were skipped, or read with a warning.

/** @import { Table } from "../data/table.js" */
/** @import { FileRow } from "../payload.js" */
/** @import { Column } from "../ui/grid.js" */
import { pill, titled } from "../ui/widgets.js";
import { Section } from "./section.js";

/** @type {Column<FileRow>[]} */
const COLUMNS = [
  {
    title: "File",
    classes: "grow",
    key: (row) => row.file,
    cell: (row) => titled(row.file),
  },
  {
    title: "Outcome",
    classes: "medium",
    key: (row) => row.outcome,
    cell: (row) => pill(row.outcome),
  },
  {
    title: "Why",
    classes: "grow",
    key: (row) => row.message,
    cell: (row) => titled(row.message),
  },
];

/** @param {Table<FileRow>} table */
export function filesSection(table) {
  return new Section({
    name: "files",
    table,
    columns: COLUMNS,
    textOf: (row) => `${row.file} ${row.message}`,
  });
}
