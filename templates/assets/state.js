// The selection, view and filters live in the URL, so that any state of a page can be sent as a link.

const state = {
  /** @param {string} name */
  get(name) {
    return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
  },

  /**
   * The URL with these changes. An empty value removes its parameter.
   * @param {Record<string, string | number>} changes
   */
  url(changes) {
    const [url, parameters] = [new URL(location.href), new URLSearchParams(location.hash.slice(1))];
    for (const [name, value] of Object.entries(changes)) {
      if (value === "") parameters.delete(name);
      else parameters.set(name, String(value));
    }
    url.hash = String(parameters);
    return url;
  },

  /** @param {Record<string, string | number>} changes */
  set(changes) {
    history.replaceState(null, "", state.url(changes));
  },

  /**
   * Keeps a control and the parameter named like its id in step.
   * @param {string} id
   * @param {() => unknown} changed
   */
  bind(id, changed) {
    const control = byId(id);
    if (!control) return;
    const isBox = control.type === "checkbox";
    const show = () => Object.assign(control, isBox ? { checked: state.get(id) !== "" } : { value: state.get(id) });
    let timer = 0;
    control.addEventListener("input", () => {
      clearTimeout(timer);
      const commit = () => {
        state.set({ [id]: isBox ? (control.checked ? 1 : "") : control.value });
        changed();
      };
      if (control.type === "search") timer = setTimeout(commit, 120);
      else commit();
    });
    addEventListener("hashchange", show);
    show();
  },

  /**
   * Makes the page's tabs choose the `view` parameter, and returns a function that marks and gives the current view.
   * @param {() => unknown} changed
   */
  tabs(changed) {
    const tabs = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[role=tab]"))];
    for (const tab of tabs) {
      tab.addEventListener("click", () => {
        state.set({ view: tab === tabs[0] ? "" : (tab.dataset.view ?? "") });
        changed();
      });
    }
    return () => {
      const current = tabs.find((tab) => tab.dataset.view === state.get("view")) ?? tabs[0];
      for (const tab of tabs) attrs(tab, { "aria-selected": tab === current });
      return current.dataset.view ?? "";
    };
  },
};

/**
 * What each key does on this page, and how the help describes it.
 * @type {{keys: string[], help: string, act: (key: string) => unknown}[]}
 */
const shortcuts = [];

/**
 * What a page keeps across a live reload besides its URL.
 * @type {Map<string, {save: () => unknown, restore: (saved: any) => unknown}>}
 */
const keepsakes = new Map();

/** A long job, which starting it again or cancelling it stops. */
class Job {
  #controller = new AbortController();

  restart() {
    this.cancel();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
  }
}
