// Building elements. Text only ever goes in as text nodes.

/**
 * Content of an element. `false`, `null`, `undefined` and `""` are left out.
 * @typedef {Node | string | number | null | undefined | false} Child
 */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} [classes]
 * @param {...Child} children
 */
export function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) {
    element.className = classes;
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's content.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const present = children.filter((child) => child || child === 0);
  const nodes = present.map((child) => (child instanceof Node ? child : String(child)));
  element.replaceChildren(...nodes);
  return element;
}

/**
 * Replaces the content of an element that may be hidden, and shows it.
 * @param {HTMLElement} element
 * @param {...Child} children
 */
export function reveal(element, ...children) {
  fill(element, ...children);
  element.hidden = false;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean>} attributes
 */
export function attrs(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * An element that the page's template always has.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The pixels of content that are below what a scrolling element shows.
 * @param {Element} element
 */
export function pixelsBelow(element) {
  return element.scrollHeight - element.scrollTop - element.clientHeight;
}
