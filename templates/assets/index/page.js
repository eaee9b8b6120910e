// The index: its tables, the search across all runs, and its keys.

/** @import { IndexData } from "../payload.js" */
/** @import { VirtualList } from "../ui/list.js" */
import { Table } from "../data/table.js";
import { bindControl } from "../page/controls.js";
import { addShortcut, isNamedKey } from "../page/keys.js";
import { getParam, setParams } from "../page/url.js";
import { FileRow, RunRow, SearchRow, TaskRow } from "../payload.js";
import { showNotes } from "../text/prose.js";
import { byId } from "../ui/dom.js";
import { MOVEMENT_KEYS } from "../ui/list.js";
import { filesSection } from "./files.js";
import { runsSection } from "./runs.js";
import { BatchSearch } from "./search.js";
import { tasksSection } from "./tasks.js";

/** @typedef {{list: VirtualList, update: () => Promise<void>}} AnySection */

/** @param {IndexData} data */
export async function showIndex(data) {
  const runTable = new Table(data.runs, RunRow);
  const runs = runsSection(runTable, data.batch_count);

  /** @type {AnySection[]} */
  const sections = [runs];
  if (data.tasks) {
    sections.push(tasksSection(new Table(data.tasks, TaskRow)));
  }
  if (data.files.count > 0) {
    sections.push(filesSection(new Table(data.files, FileRow)));
  }
  const search = new BatchSearch({ runs: runTable, places: new Table(data.search, SearchRow) });

  addKeys(sections.map((section) => section.list));
  bindControl("search", () => search.update());
  window.addEventListener("live", () => runs.list.reset(runs.list.count));
  window.addEventListener("hashchange", () => followUrl(sections, search));

  showNotes(data.notes);
  await followUrl(sections, search);
}

/**
 * Brings the page in line with the URL.
 * @param {AnySection[]} sections
 * @param {BatchSearch} search
 */
async function followUrl(sections, search) {
  await Promise.all(sections.map((section) => section.update()));
  document.getElementById(`${getParam("at")}-section`)?.scrollIntoView();
  setParams({ at: "" });
  search.update();
}

/** @param {VirtualList[]} lists The first moves unless another has the focus. */
function addKeys(lists) {
  addShortcut(["j", "k"], "Next or previous run; Enter opens it", (key) => {
    const focused = lists.find((list) => list.element.contains(document.activeElement));
    move(focused ?? lists[0], key);
  });
  addShortcut(["/"], "Search all runs", () => byId("search").focus());

  // Arrows and page keys scroll the page, unless a list has the focus.
  for (const list of lists) {
    list.element.addEventListener("keydown", (event) => {
      if (isNamedKey(event.key) && MOVEMENT_KEYS.includes(event.key)) {
        event.preventDefault();
        move(list, event.key);
      }
    });
  }
}

/**
 * @param {VirtualList} list
 * @param {string} key
 */
function move(list, key) {
  list.element.focus();
  list.select(list.positionAfter(key));
}
