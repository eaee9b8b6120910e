// The page's keyboard shortcuts, and the help that lists them.

import { attrs, byId, el } from "../ui/dom.js";
import { button } from "../ui/widgets.js";

/** @type {Record<string, string>} */
const KEY_SIGNS = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→" };

/** The help names only this many of a shortcut's keys. */
const MOST_KEYS_IN_HELP = 4;

/** @type {{keys: string[], help: string, action: (key: string) => unknown}[]} */
const shortcuts = [];

/**
 * @param {string[]} keys
 * @param {string} help
 * @param {(key: string) => unknown} action
 */
export function addShortcut(keys, help, action) {
  shortcuts.push({ keys, help, action });
}

export function listenForKeys() {
  window.addEventListener("keydown", onKey);
}

/** Comes after the page's own shortcuts, so that the help lists itself last. */
export function offerHelp() {
  byId("help-button").addEventListener("click", showHelp);
  addShortcut(["?"], "This help", showHelp);
}

/**
 * Whether a key is one like `Home` or `ArrowUp`, and not a character.
 * @param {string} key
 */
export function isNamedKey(key) {
  return key.length > 1;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || !(target instanceof HTMLElement) || document.querySelector("dialog[open]")) {
    return;
  }

  if (target.matches("input:not([type=checkbox]), select")) {
    if (key === "Escape") {
      target.blur();
    }
    return;
  }

  // Arrows and page keys still scroll a pane of text that has the focus.
  if (isNamedKey(key) && key !== "Escape" && target.closest(".panel, .transcript")) {
    return;
  }

  const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
  if (shortcut) {
    event.preventDefault();
    shortcut.action(key);
  }
}

function showHelp() {
  const list = el("dl", "facts");
  for (const { keys, help } of shortcuts) {
    const names = keys.slice(0, MOST_KEYS_IN_HELP).map(keyName);
    list.append(el("dt", "", ...names), el("dd", "", help));
  }

  const dialog = attrs(el("dialog"), { "aria-label": "Keys" });
  const closeButton = button("Close", () => dialog.close());
  dialog.append(el("h2", "", "Keys"), list, closeButton);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} key */
function keyName(key) {
  return el("kbd", "", KEY_SIGNS[key] ?? key);
}
