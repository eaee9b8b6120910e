// The selection, view and filters live in the URL, so that any state of a page can be sent as a
// link. A parameter that is absent reads as empty, and setting one to empty removes it.

/** @typedef {Record<string, string | number>} Changes */

function currentParams() {
  return new URLSearchParams(window.location.hash.slice(1));
}

/** @param {string} name */
export function getParam(name) {
  return currentParams().get(name) ?? "";
}

/**
 * Changes the URL, with no new history entry and no `hashchange` event.
 * @param {Changes} changes
 */
export function setParams(changes) {
  window.history.replaceState(null, "", urlWith(changes));
}

/** @param {Changes} changes */
export function urlWith(changes) {
  const params = currentParams();
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") {
      params.delete(name);
    } else {
      params.set(name, String(value));
    }
  }

  const url = new URL(window.location.href);
  url.hash = String(params);
  return url;
}
