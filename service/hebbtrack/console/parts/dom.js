// Building elements. Children are nodes or text, never markup, so whatever a user has typed stays text.

const SVG = "http://www.w3.org/2000/svg";

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

/** Children may be nested in arrays. Null, undefined and false are left out. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
}

/** For what is rebuilt often: if it has not changed, the focus and any selected text stay where they are. */
export function updateChildren(element, ...children) {
  const fresh = element.cloneNode(false);
  setChildren(fresh, children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

export const percent = (fraction) => `${100 * fraction}%`;

const isGiven = (value) => value !== null && value !== undefined && value !== false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {}).filter(([, value]) => isGiven(value))) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else element.setAttribute(name, value === true ? "" : value);
  }
  setChildren(element, children);
  return element;
}
