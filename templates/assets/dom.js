// Building elements. Text only ever goes in as text nodes.

const root = document.body.dataset.root ?? "";

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} [classes]
 * @param {...Child} children
 */
function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return fill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
function fill(element, ...children) {
  const present = children.filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean>} attributes
 */
function attrs(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @param {string} page From the top of the site.
 * @param {...Child} children
 */
function link(page, ...children) {
  return attrs(el("a", "", ...children), { href: root + page });
}

/**
 * @param {string} page
 * @param {string} id
 */
function spanLink(page, id) {
  return `${page}#span=${encodeURIComponent(id)}`;
}

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => unknown} act
 */
function button(label, act, classes = "") {
  const element = attrs(el("button", classes, label), { type: "button" });
  element.addEventListener("click", () => act(element));
  return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 */
function copyButton(label, text) {
  return button(label, async (element) => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
      setTimeout(() => (element.textContent = label), 1200);
    } catch {
      // A page served over plain HTTP has no clipboard.
      prompt("Copy this:", text());
    }
  });
}

/** @param {string} word */
function pill(word, classes = word.replaceAll(" ", "-")) {
  return el("span", `pill ${classes}`, word);
}

/**
 * A sentence of the analysis, in which trace text stands between backticks.
 * @param {string} text
 */
function sentence(text) {
  return el("span", "", ...text.split("`").map((piece, index) => (index % 2 ? el("code", "", piece) : piece)));
}

/**
 * A span's kind, label and target on one line.
 * @param {string} kind
 * @param {string} label
 * @param {string} target
 * @param {string} state
 */
function stepLine(kind, label, target, state) {
  return [el("i", `icon ${kind}`), el("b", "label", label), el("span", "target", target), state && pill(state)];
}

/** Lets the browser draw and take input in the middle of a long job. */
function breathe() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
}
