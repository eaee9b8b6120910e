// The run page: its views, its selection and its keys.

/** @import { RunData } from "../payload.js" */
/** @import { TimeRange } from "./zoom.js" */
import { Table } from "../data/table.js";
import { Job } from "../job.js";
import { bindControl, Tabs } from "../page/controls.js";
import { addShortcut } from "../page/keys.js";
import { isResuming } from "../page/reload.js";
import { getParam, setParams, urlWith } from "../page/url.js";
import { ModelRow, SpanRow } from "../payload.js";
import { showNotes } from "../text/prose.js";
import { byId, fill } from "../ui/dom.js";
import { spanAddress } from "../ui/links.js";
import { MOVEMENT_KEYS } from "../ui/list.js";
import { closePanel, keepPanelScroll } from "../ui/panel.js";
import { percent } from "../units.js";
import { Calls } from "./calls.js";
import { Costs } from "./costs/costs.js";
import { showDetails } from "./details.js";
import { showRelated } from "./related.js";
import { isParent } from "./span.js";
import { showStatus } from "./status.js";
import { Strip } from "./strip/strip.js";
import { Transcript } from "./transcript/transcript.js";
import { Waterfall } from "./waterfall/waterfall.js";
import { currentZoom, setZoom } from "./zoom.js";

const DOWNWARD_KEYS = ["j", "ArrowDown", "PageDown", "End"];
const TRANSCRIPT_PIXELS_PER_KEY = 120;

/** @param {RunData} data */
export async function showRun(data) {
  const page = new RunPage(data);
  page.addShortcuts();
  page.bindToolbar();
  window.addEventListener("hashchange", () => page.followUrl());
  byId("findings").addEventListener("click", followFindingLink);
  keepPanelScroll();

  showNotes(data.notes);
  await Promise.all([page.followUrl(), showRelated(data.key)]);
}

class RunPage {
  #tabs = new Tabs(() => this.#showView());
  #linkSearch = new Job();
  /** @type {Strip | null} */
  #strip = null;
  #spans;
  #data;
  #waterfall;
  #transcript;
  #calls;
  #costs;

  /** @param {RunData} data */
  constructor(data) {
    this.#data = data;
    this.#spans = new Table(data.spans, SpanRow);

    const onPick = this.#pick.bind(this);
    if (data.strip) {
      this.#strip = new Strip(data.strip, { onPick, onZoom: (range) => this.#zoomTo(range) });
    }
    this.#waterfall = new Waterfall(data, this.#spans, {
      onPick,
      onScroll: (inView) => this.#markInView(inView),
    });
    this.#transcript = new Transcript(data, this.#spans, onPick);
    this.#calls = new Calls(this.#spans, onPick);
    const models = data.models.map((cells) => new ModelRow(cells));
    this.#costs = new Costs(models, this.#spans, onPick);
  }

  addShortcuts() {
    addShortcut(MOVEMENT_KEYS, "Next or previous row", (key) => this.#move(key));
    addShortcut(["ArrowLeft", "ArrowRight"], "Fold or unfold", (key) => this.#foldOrClimb(key));
    addShortcut(["e"], "Next error", () => this.#pickNextError());
    addShortcut(["/"], "Search this run", () => this.#focusSearch());
    addShortcut(["Escape"], "Close the details", () => this.#deselect());
  }

  bindToolbar() {
    for (const id of ["q", "errors", "slow", "by"]) {
      bindControl(id, () => this.#showView());
    }
    byId("fold").addEventListener("click", () => this.#waterfall.toggleAll());
    byId("zoom").addEventListener("click", () => this.#zoomTo(this.#strip?.inView ?? null));
    byId("unzoom").addEventListener("click", () => this.#zoomTo(null));
  }

  /** Brings the page in line with the URL. */
  async followUrl() {
    await this.#showView();
    await this.#selectLinkedSpan();
  }

  /** Shows the view, the zoom and the filters that the URL names. */
  async #showView() {
    const view = this.#viewNamed(this.#tabs.view);
    this.#tabs.markCurrent();
    byId("filters").classList.toggle("off", view !== this.#waterfall);
    byId("unzoom").hidden = !currentZoom();
    this.#strip?.draw();

    if (!view.element.isConnected) {
      fill(byId("views"), view.element);
      if (view instanceof Transcript) {
        await view.showFrom(Math.max(this.#waterfall.selected, 0));
      } else {
        await view.show();
      }
    }
    await this.#waterfall.filter.apply();
    this.#waterfall.scrollToSelected();
  }

  /** @param {string} name */
  #viewNamed(name) {
    switch (name) {
      case "transcript":
        return this.#transcript;
      case "calls":
        return this.#calls;
      case "cost":
        return this.#costs;
      default:
        return this.#waterfall;
    }
  }

  /** Selects the span or turn that the URL names. */
  async #selectLinkedSpan() {
    const signal = this.#linkSearch.restart();
    const id = getParam("span").toLowerCase();
    const turn = Number(getParam("turn"));
    if (!id && !turn) {
      this.#deselect();
      return;
    }

    const row = await this.#spans.findIndex(
      { signal, onProgress: (share) => showStatus(`Finding the span… ${percent(share)}`) },
      (span) => (id ? span.id.toLowerCase() === id : span.turn === turn),
    );
    if (signal.aborted) {
      return;
    }
    if (row < 0) {
      showStatus("The linked span is not in this run");
      return;
    }
    if (!this.#waterfall.filter.matches) {
      showStatus("");
    }

    await this.#pick(row);
    if (this.#transcript.element.isConnected) {
      await this.#transcript.showFrom(row);
    }
    byId("work").scrollIntoView({ block: "nearest" });
  }

  /** @param {number} row */
  async #pick(row) {
    const span = await this.#spans.get(row);
    setParams({ span: span.id, turn: "" });

    // Filters give way to a span that they hide, unless the page is only reloading itself.
    const { matches } = this.#waterfall.filter;
    const isHidden = matches && !matches.shows(row) && this.#waterfall.element.isConnected;
    if (isHidden && !isResuming()) {
      window.location.replace(urlWith({ errors: "", slow: "", q: "", zoom: "" }));
    }

    const loadingDetails = showDetails(span, this.#data, () => this.#deselect());
    this.#waterfall.select(row);
    await loadingDetails;
  }

  #deselect() {
    setParams({ span: "" });
    this.#waterfall.select(-1);
    closePanel();
  }

  /** @param {TimeRange | null} range */
  #zoomTo(range) {
    setZoom(range);
    this.#showView();
  }

  /** @param {TimeRange | null} inView */
  #markInView(inView) {
    byId("zoom").hidden = !this.#strip || !inView;
    if (this.#strip) {
      this.#strip.inView = inView;
      this.#strip.draw();
    }
  }

  /** @param {string} key */
  #move(key) {
    if (this.#transcript.element.isConnected) {
      const direction = DOWNWARD_KEYS.includes(key) ? 1 : -1;
      this.#transcript.element.scrollBy(0, direction * TRANSCRIPT_PIXELS_PER_KEY);
      return;
    }

    const lists = [this.#waterfall.list, this.#calls.grid.list, this.#costs.grid.list];
    const list = lists.find((each) => each.element.isConnected);
    if (list && list.count > 0) {
      list.open(list.positionAfter(key));
    }
  }

  /** @param {string} key */
  #foldOrClimb(key) {
    const row = this.#waterfall.selected;
    const span = this.#spans.at(row);
    if (!span) {
      return;
    }

    if (key === "ArrowRight") {
      this.#waterfall.unfold(row);
    } else if (isParent(span, row) && !this.#waterfall.isFolded(row)) {
      this.#waterfall.fold(row);
    } else {
      this.#pick(span.parent);
    }
  }

  async #pickNextError() {
    let row = await this.#spans.findIndex({ from: this.#waterfall.selected + 1 }, hasError);
    if (row < 0) {
      row = await this.#spans.findIndex({ from: 0 }, hasError);
    }

    if (row < 0) {
      showStatus("This run has no errors");
    } else {
      await this.#pick(row);
    }
  }

  async #focusSearch() {
    setParams({ view: "" });
    await this.#showView();
    byId("q").focus();
  }
}

/** @param {SpanRow} span */
function hasError(span) {
  return span.error !== null;
}

/**
 * These links name the page too, so that they can be copied. Following one must not load it again.
 * @param {MouseEvent} event
 */
function followFindingLink(event) {
  if (event.target instanceof HTMLAnchorElement && event.target.dataset.span) {
    event.preventDefault();
    window.location.hash = spanAddress("", event.target.dataset.span);
  }
}
