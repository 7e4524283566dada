// Helpers for the document. The user's text only ever becomes text nodes and attribute values.

/**
 * Returns the element with `id`, which must be an instance of `type`.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function getElement(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`#${id} is not an ${type.name}`);
}

/** @param {string} id */
const byId = (id) => getElement(id, HTMLElement);

/** @param {number} number */
const formatNumber = (number) => number.toLocaleString("en");

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {Element} parent
 * @param {K} tag
 * @param {string} className
 * @returns {HTMLElementTagNameMap[K]}
 */
function appendHtml(parent, tag, className, text = "") {
  const element = document.createElement(tag);
  return parent.appendChild(Object.assign(element, { className, textContent: text }));
}

/**
 * @param {SVGElement} parent
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
function appendSvg(parent, tag, attributes = {}, text = "") {
  // The namespace comes from `parent`, so that the page holds no URL.
  const element = /** @type {SVGElement} */ (document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * Scrolls `list` so that `row` is in its middle, or to the top if there is no `row`.
 * @param {HTMLElement} list
 * @param {Element | null} row
 */
function scrollToRow(list, row) {
  list.scrollTop =
    row instanceof HTMLElement
      ? row.offsetTop - Math.max(0, list.clientHeight - row.offsetHeight) / 2
      : 0;
}

/**
 * Shows `text` over the chart until the next message. An empty `text` hides it.
 * @param {string} text
 */
function showMessage(text) {
  byId("message").textContent = text;
}
