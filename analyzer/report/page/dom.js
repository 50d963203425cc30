// Making elements. Text only ever enters the page as text nodes and properties, never as markup.
import { most } from "./lists.js";

export function byId(id) {
  return document.getElementById(id);
}

// Children may be strings, elements or arrays of them; false and null are left out.
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Number.POSITIVE_INFINITY)) if (child) parent.append(child);
  return parent;
}

// `tag` may go on with an id and classes: "p#note.hint".
export function make(tag, ...children) {
  const [head, ...classes] = tag.split(".");
  const [name, id] = head.split("#");
  const element = document.createElement(name);
  if (id) element.id = id;
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

// An element of SVG. The namespace is taken from the page, which holds no address of any kind.
export function shape(name, attributes, ...children) {
  const element = document.createElementNS(byId("logo").namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}

export function titled(title, element) {
  if (title) element.title = title;
  return element;
}

export function styled(properties, element) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

export function marked(isCurrent, element) {
  if (isCurrent) element.setAttribute("aria-current", "true");
  return element;
}

// `tag` is what follows "button".
export function button(tag, text, action) {
  const element = make(`button${tag}`, text);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

export function hint(...text) {
  return make("p.hint", text);
}

export function share(part, whole) {
  return `${whole > 0 ? (100 * part) / whole : 0}%`;
}

// A list of [term, value, remark]; false entries are left out.
export function facts(list) {
  return list.map(
    (fact) =>
      fact &&
      make("div", make("dt", fact[0]), make("dd", fact[1], fact[2] && make("small", fact[2]))),
  );
}

// Bars on one scale, from a list of [label, value, tone].
export function meters(rows, format) {
  const longest = most(rows, ([, value]) => value);
  return make(
    "div.meters",
    rows.map(([label, value, tone]) => [
      label,
      make("span", styled({ width: share(value, longest) }, make(`span.part.${tone}`))),
      make("span.figure", format(value)),
    ]),
  );
}

// A list of [label, tone].
export function legend(parts) {
  return parts.map(([label, tone]) => make(`span.key.${tone}`, label));
}

const typedText = new Map();

// A box that keeps its text when it is made anew. Gives it, and a test of whether a text matches.
export function searchBox(id, label, onInput) {
  const input = make(`input#${id}`);
  Object.assign(input, { type: "search", placeholder: label, value: typedText.get(id) ?? "" });
  input.setAttribute("aria-label", label);
  let wanted = input.value.trim().toLowerCase();
  input.addEventListener("input", () => {
    typedText.set(id, input.value);
    wanted = input.value.trim().toLowerCase();
    onInput();
  });
  return { input, isEmpty: () => !wanted, matches: (text) => text.toLowerCase().includes(wanted) };
}
