// Making elements. Text only ever enters the page as text nodes and properties, never as markup.
import { choose, profile } from "./data.js";
import { shortName } from "./format.js";

export function byId(id) {
  return document.getElementById(id);
}

// Children may be strings, elements or arrays of them; false and null are left out.
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

// `tag` may end in classes: "span.hint".
export function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

export function titled(title, element) {
  element.title = title;
  return element;
}

export function button(tag, text, action) {
  const element = make(tag, text);
  element.type = "button";
  element.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return element;
}

export function showSection(id) {
  byId(id).hidden = false;
}

// A function's module, where its name alone may not tell it from another.
export function origin(fn) {
  const helps = fn.role === "library" || profile.programs.length > 1;
  return helps && !fn.name.startsWith(fn.module) && make("small", fn.module);
}

// A name that leads to its function's callers and source.
export function functionLink(index) {
  const fn = profile.functions[index];
  const link = button("button.link", shortName(fn.name), () => {
    choose(index);
    byId("functions").scrollIntoView({ block: "nearest" });
  });
  return [titled(fn.name, link), origin(fn)];
}

export function share(part, whole) {
  return `${whole > 0 ? (100 * part) / whole : 0}%`;
}

// A list of [term, value] pairs; false entries are left out.
export function facts(pairs) {
  return pairs.map((pair) => pair && make("div", make("dt", pair[0]), make("dd", pair[1])));
}
