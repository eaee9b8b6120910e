// The small pieces that several pages are made of.

/** @import { Kind, State } from "../payload.js" */
import { attrs, el } from "./dom.js";

const COPIED_FOR_MS = 1200;

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => unknown} onClick
 */
export function button(label, onClick, classes = "") {
  const element = attrs(el("button", classes, label), { type: "button" });
  element.addEventListener("click", () => onClick(element));
  return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  return button(label, async (element) => {
    try {
      await navigator.clipboard.writeText(text());
    } catch {
      // A page served over plain HTTP has no clipboard.
      window.prompt("Copy this:", text());
      return;
    }

    element.textContent = "Copied";
    setTimeout(() => {
      element.textContent = label;
    }, COPIED_FOR_MS);
  });
}

/** @param {string} word */
export function pill(word, classes = word.replaceAll(" ", "-")) {
  return el("span", `pill ${classes}`, word);
}

/**
 * Text that may be cut short, with all of it as its tooltip.
 * @param {string} text
 */
export function titled(text, classes = "") {
  return attrs(el("span", classes, text), { title: text });
}

/**
 * A sentence of the analysis, in which trace text stands between backticks.
 * @param {string} text
 */
export function sentence(text) {
  return el("span", "", ...wrapEverySecond(text.split("`"), "code"));
}

/**
 * Puts the second piece, the fourth and so on in elements of their own.
 * @param {string[]} pieces
 * @param {"code" | "mark"} tag
 */
export function wrapEverySecond(pieces, tag) {
  return pieces.map((piece, index) => (index % 2 === 1 ? el(tag, "", piece) : piece));
}

/**
 * A span's kind, label and target on one line.
 * @param {{kind: Kind, label: string, target: string, state: State | null}} step
 */
export function stepLine({ kind, label, target, state }) {
  return [
    el("i", `icon ${kind}`),
    el("b", "label", label),
    el("span", "target", target),
    state && pill(state),
  ];
}
