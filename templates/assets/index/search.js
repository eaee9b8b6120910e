// The search across all runs: its table of hits, its progress and its Cancel button.

/** @import { Column } from "../ui/grid.js" */
/** @import { Batch, Hit } from "./hits.js" */
import { LocalTable } from "../data/table.js";
import { Job } from "../job.js";
import { getParam } from "../page/url.js";
import { highlighted } from "../text/query.js";
import { attrs, byId, el, fill } from "../ui/dom.js";
import { Grid } from "../ui/grid.js";
import { goTo, link } from "../ui/links.js";
import { percent, plural } from "../units.js";
import { findRunIds, findText } from "./hits.js";

const MOST_HITS = 20_000;

/** @type {Column<Hit>[]} */
const COLUMNS = [
  {
    title: "Run",
    classes: "grow",
    cell: (hit) => attrs(link(hit.page, hit.name), { title: hit.name }),
  },
  {
    title: "In",
    classes: "medium soft wide",
    cell: (hit) => hit.role,
  },
  {
    title: "Text",
    classes: "grow triple",
    cell: (hit) => el("span", "", ...highlighted(hit.excerpt, currentQuery())),
  },
];

export class BatchSearch {
  /** @type {LocalTable<Hit>} */
  #hits = new LocalTable();
  #job = new Job();
  #searched = "";
  #batch;
  #grid;

  /** @param {Batch} batch */
  constructor(batch) {
    this.#batch = batch;
    this.#grid = new Grid({
      name: "hits",
      container: byId("hits"),
      table: this.#hits,
      columns: COLUMNS,
      whyEmpty: "",
      onOpen: (hit) => goTo(hit.page),
    });
    byId("cancel").addEventListener("click", () => this.#stop());
  }

  /** Runs the URL's search, if it has changed. */
  async update() {
    const query = currentQuery();
    if (query === this.#searched) {
      return;
    }
    this.#searched = query;

    const signal = this.#job.restart();
    byId("results").hidden = !query;
    this.#hits.rows = [];
    if (query) {
      await this.#search(query, signal);
    } else {
      // Even a hidden list is drawn, and it would wait for ever for the rows that are gone.
      await this.#grid.update();
    }
  }

  /**
   * @param {string} query
   * @param {AbortSignal} signal
   */
  async #search(query, signal) {
    this.#reportProgress("");
    await findRunIds(this.#batch.runs, query, signal, (hit) => this.#hits.rows.push(hit));

    const hasText = await findText(this.#batch, query, {
      signal,
      onHit: (hit) => this.#addTextHit(hit),
      onProgress: (share) => {
        if (!signal.aborted) {
          this.#reportProgress(` so far, ${percent(share)}`);
        }
      },
    });
    if (!signal.aborted) {
      this.#finish(hasText ? "" : "; this site has no text to search");
    }
  }

  /** @param {Hit} hit */
  #addTextHit(hit) {
    this.#hits.rows.push(hit);
    if (this.#hits.count >= MOST_HITS) {
      this.#stop();
    }
  }

  #stop() {
    this.#job.cancel();
    this.#finish("; stopped early");
  }

  /** @param {string} note */
  #reportProgress(note) {
    byId("cancel").hidden = false;
    this.#showHits(note);
  }

  /** @param {string} note */
  #finish(note) {
    byId("cancel").hidden = true;
    this.#showHits(note);
  }

  /** @param {string} note What follows the count. */
  #showHits(note) {
    const count = this.#hits.count;
    fill(byId("search-status"), plural(count, "hit") + note);
    if (count === 0 || count !== this.#grid.list.count) {
      this.#grid.update();
    }
  }
}

function currentQuery() {
  return getParam("search").trim();
}
