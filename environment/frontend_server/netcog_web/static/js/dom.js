// Text from models and personas is only ever put in text nodes and attributes, never parsed.

/** An element with attributes and children. Strings become text; null and false are left out. */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (isGiven(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(isGiven));
  return node;
}

const isGiven = (value) => value !== null && value !== undefined && value !== false;

const UNREACHABLE = "The site cannot be reached. Is it still being served?";

/** Throws with the server's own words, if it has any. */
export async function getJson(url, options) {
  const response = await fetch(url, options).catch((cause) => {
    throw Object.assign(new Error(UNREACHABLE, { cause }), { name: "UnreachableError" });
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The site answered ${response.status}.`);
  return body;
}

/** New children, unless they are the same. The focus goes back to what has the same `data-key`. */
export function refill(node, ...children) {
  const fresh = filled(node.cloneNode(false), {}, children);
  if (fresh.isEqualNode(node)) return;
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...fresh.childNodes);
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
