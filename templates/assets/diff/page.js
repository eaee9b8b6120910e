// The diff page: two aligned columns, with equal stretches folded.

/** @import { DiffData, EqualLines } from "../payload.js" */
/** @import { Entry } from "./entries.js" */
import { Table } from "../data/table.js";
import { Job } from "../job.js";
import { bindControl, Tabs } from "../page/controls.js";
import { addShortcut } from "../page/keys.js";
import { getParam, setParams } from "../page/url.js";
import { LineRow } from "../payload.js";
import { byId, fill } from "../ui/dom.js";
import { MOVEMENT_KEYS, VirtualList } from "../ui/list.js";
import { closePanel } from "../ui/panel.js";
import { showBothSides } from "./details.js";
import { alignedEntries, entriesByIndex, pairOf, unloadedLines } from "./entries.js";
import { pairRow, stretchRow } from "./row.js";

/** On a screen this narrow the panel covers the list, so it does not open by itself. */
const PHONE_WIDTH = 760;

/** @param {DiffData} data */
export async function showDiff(data) {
  const page = new DiffPage(data);
  page.addShortcuts();
  bindControl("all", () => page.followUrl());
  window.addEventListener("hashchange", () => page.followUrl());

  if (!window.location.hash && data.lead !== null && window.innerWidth > PHONE_WIDTH) {
    setParams({ line: data.lead + 1 });
  }
  await page.followUrl();
}

class DiffPage {
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Set<EqualLines>} */
  #unfolded = new Set();
  /** @type {Entry | null} */
  #shown = null;
  #tabs = new Tabs(() => this.followUrl());
  #job = new Job();
  #lines;
  #data;
  #list;

  /** @param {DiffData} data */
  constructor(data) {
    this.#data = data;
    this.#lines = new Table(data.lines, LineRow);
    this.#list = new VirtualList({
      role: "grid",
      label: "Steps",
      render: (position) => this.#render(position),
      onOpen: (position) => this.#open(position),
    });
    this.#list.keepScrollAs("lines");
    fill(byId("lines"), this.#list.element, this.#list.empty);
  }

  addShortcuts() {
    addShortcut(MOVEMENT_KEYS, "Next or previous row", (key) => this.#move(key));
    addShortcut(["e"], "Next difference", () => this.#openNextDifference());
    addShortcut(["Escape"], "Close the details", () => this.#deselect());
  }

  /** Brings the page in line with the URL. */
  async followUrl() {
    const signal = this.#job.restart();
    this.#tabs.markCurrent();
    const entries = await this.#layOut();
    if (signal.aborted) {
      return;
    }
    this.#entries = entries;
    this.#list.reset(entries.length, "Neither run has any steps.");

    const position = this.#linkedPosition();
    if (position < 0) {
      this.#list.select(-1);
      closePanel();
    } else if (position !== this.#list.selected || !this.#isShown(entries[position])) {
      await this.#open(position);
    }
  }

  /**
   * The same position has other steps in the other view.
   * @param {Entry} entry
   */
  #isShown({ a, b }) {
    return this.#shown?.a === a && this.#shown.b === b;
  }

  get #isByIndex() {
    return this.#tabs.view === "index";
  }

  #layOut() {
    if (this.#isByIndex) {
      return entriesByIndex(this.#lines);
    }
    if (getParam("all")) {
      return alignedEntries(this.#lines.count, []);
    }

    const linked = linkedIndex();
    const folded = this.#data.stretches.filter((stretch) => {
      const holdsLinked = stretch.start <= linked && linked < stretch.end;
      return !holdsLinked && !this.#unfolded.has(stretch);
    });
    return alignedEntries(this.#lines.count, folded);
  }

  /** The position of the entry that the URL names, or -1. */
  #linkedPosition() {
    const linked = linkedIndex();
    if (this.#isByIndex) {
      return linked < this.#entries.length ? linked : -1;
    }
    return this.#entries.findIndex((entry) => entry.a === linked);
  }

  /**
   * An entry's number, in the URL and on its row.
   * @param {number} position
   */
  #numberAt(position) {
    const index = this.#isByIndex ? position : this.#entries[position].a;
    return index + 1;
  }

  /** @param {Entry} entry */
  async #loadPair(entry) {
    await Promise.all(unloadedLines(this.#lines, entry).map((line) => this.#lines.load(line)));
    return pairOf(this.#lines, entry, this.#isByIndex);
  }

  /** @param {number} position */
  #render(position) {
    const entry = this.#entries[position];
    if (entry.stretch) {
      return stretchRow(entry.stretch);
    }
    const unloaded = unloadedLines(this.#lines, entry);
    if (unloaded.length > 0) {
      return this.#lines.load(unloaded[0]);
    }
    return pairRow(pairOf(this.#lines, entry, this.#isByIndex), this.#numberAt(position));
  }

  /** @param {number} position */
  async #open(position) {
    const entry = this.#entries[position];
    if (entry.stretch) {
      this.#unfolded.add(entry.stretch);
      await this.followUrl();
      return;
    }

    setParams({ line: this.#numberAt(position) });
    this.#shown = entry;
    const pair = await this.#loadPair(entry);
    await showBothSides(pair, this.#data, () => this.#deselect());
    this.#list.select(position);
  }

  #deselect() {
    setParams({ line: "" });
    this.#list.select(-1);
    closePanel();
  }

  /** @param {string} key */
  #move(key) {
    const position = this.#list.positionAfter(key);
    if (this.#entries[position]?.stretch) {
      this.#list.select(position);
    } else if (position >= 0) {
      this.#open(position);
    }
  }

  async #openNextDifference() {
    for (let position = this.#list.selected + 1; position < this.#entries.length; position++) {
      const pair = await this.#loadPair(this.#entries[position]);
      if (pair.kind !== "same") {
        await this.#open(position);
        return;
      }
    }
  }
}

/** The URL's `line` counts from 1. This counts from 0, and is -1 if there is none. */
function linkedIndex() {
  return Number(getParam("line")) - 1;
}
