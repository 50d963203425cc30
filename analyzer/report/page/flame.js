// The flame graph: callers above callees, each as wide as its share of the metric.
import { choose, NO_LINE } from "./choice.js";
import { CPU, frames, profile } from "./data.js";
import { button, hint, legend, make, searchBox, share, styled } from "./dom.js";
import { percent, place, quantity } from "./format.js";
import { forgetFocus, group } from "./keys.js";
import { entry, greatestFirst, heaviestKey, sum } from "./lists.js";
import { fittedName, shortName } from "./names.js";
import { select, selection } from "./selection.js";
import { totalsOf } from "./totals.js";

// Narrower boxes, as a share of the graph, are drawn only after zooming in.
const NARROWEST = 0.002;
const NARROWEST_LABEL = 0.022;
// A library's box is drawn as waiting if this much of it is spinning.
const MOSTLY = 0.9;
const HINT = "Callers are above their callees. Click a box to zoom in and to see its source.";

// The stacks by function, under a node for each program. A node's index is its name in the URL.
function buildTree() {
  const nodes = [];
  const child = (parent, key, name, fn) =>
    entry(parent?.children ?? new Map(), key, () => {
      nodes.push({ index: nodes.length, name, fn, parent, children: new Map(), frames: [] });
      return nodes.at(-1);
    });
  const root = child(null, null, "all", null);
  const nodeOf = [];
  for (const frame of frames) {
    const { name } = profile.programs[frame.program];
    const parent = frame.parent ? nodeOf[frame.parent.index] : child(root, name, name, null);
    nodeOf.push(child(parent, frame.function, frame.function.name, frame.function));
    nodeOf.at(-1).frames.push(frame);
  }
  return nodes;
}

const nodes = buildTree();

function weighTree() {
  const { self } = totalsOf(selection.metric).frames;
  for (const node of nodes) {
    node.value = node.self = sum(node.frames, ({ index }) => self[index]);
    node.spin = selection.metric === CPU && node.frames[0]?.spins ? node.self : 0;
  }
  for (let i = nodes.length; --i > 0; ) {
    nodes[i].parent.value += nodes[i].value;
    nodes[i].parent.spin += nodes[i].spin;
  }
}

function childrenOf(node) {
  const present = [...node.children.values()].filter((child) => child.value > 0);
  return greatestFirst(present, (child) => child.value);
}

function describe({ name, fn, value, self }) {
  const { metric } = selection;
  const where = fn ? [fn.module, place(fn)].filter(Boolean).join(", ") : "";
  return (
    `${quantity(value, metric)}, ${percent(value, nodes[0].value)} of the selection; ` +
    `${quantity(self, metric)} in itself: ${shortName(name)}${where && ` (${where})`}`
  );
}

function zoomTo(node) {
  forgetFocus("flame-graph");
  if (!node.fn) return select({ zoom: node.parent ? node.index : null });
  const { total } = totalsOf(selection.metric).frames;
  const lineOf = (frame) => frame.line;
  const line = heaviestKey(node.frames, lineOf, ({ index }) => total[index]);
  choose(node.fn, line ?? NO_LINE, { zoom: node.index });
}

function drawBox(node, depth, left, width) {
  const role = node.fn?.role ?? "program";
  const waits = role !== "user" && node.fn && node.spin > MOSTLY * node.value;
  const label = width >= NARROWEST_LABEL && fittedName(node.name);
  const box = button(`.box.${waits ? "spin" : role}`, label, () => zoomTo(node));
  if (!label) box.setAttribute("aria-label", node.name);
  // A function keeps one shade wherever it appears.
  const shade = (((node.fn?.index ?? 0) * 7) % 10) / 10;
  const place = { left: share(left, 1), width: share(width, 1) };
  return styled({ ...place, "--depth": depth, "--shade": shade }, box);
}

// Gives each node's box, outermost first, and the number of rows: in all, and with a name in them.
function layOut(root, focus) {
  const outer = [];
  for (let node = focus; node !== root; node = node.parent) outer.unshift(node.parent);
  const boxes = new Map(outer.map((node, depth) => [node, drawBox(node, depth, 0, 1)]));
  for (const box of boxes.values()) box.classList.add("outer");
  const queue = [{ node: focus, depth: outer.length, left: 0 }];
  for (const { node, depth, left } of queue) {
    boxes.set(node, drawBox(node, depth, left, node.value / focus.value));
    let next = left;
    for (const child of childrenOf(node)) {
      if (child.value < NARROWEST * focus.value) break;
      queue.push({ node: child, depth: depth + 1, left: next });
      next += child.value / focus.value;
    }
  }
  const labelled = queue.findLast(({ node }) => node.value >= NARROWEST_LABEL * focus.value);
  return { boxes, rows: queue.at(-1).depth + 1, labelledRows: labelled.depth + 1 };
}

// What lies under a match counts once, however many more matches are below it.
function matchedValue(focus, matches) {
  let total = 0;
  const queue = [focus];
  for (const node of queue) {
    if (matches(node.name)) total += node.value;
    else for (const child of node.children.values()) if (child.value > 0) queue.push(child);
  }
  return total;
}

// The callers above the box that is zoomed to are wider than the view, and are not searched.
function searchBar(focus, boxes) {
  const found = make("output#flame-matched");
  const show = () => {
    for (const [node, box] of boxes) {
      const matches = !box.matches(".outer") && search.matches(node.name);
      box.classList.toggle("unmatched", !search.isEmpty() && !matches);
    }
    const value = search.isEmpty() ? null : matchedValue(focus, search.matches);
    found.textContent =
      value === null
        ? ""
        : `Matches: ${quantity(value, selection.metric)}, ${percent(value, focus.value)} of the view`;
  };
  const search = searchBox("flame-search", "Search", show);
  show();
  return [found, search.input];
}

function interact(graph, boxes, focus, status) {
  const nodeOf = new Map([...boxes].map(([node, box]) => [box, node]));
  for (const type of ["mouseover", "focusin"]) {
    graph.addEventListener(type, ({ target }) => {
      const node = nodeOf.get(target.closest(".box"));
      status.textContent = node ? describe(node) : HINT;
    });
  }
  graph.addEventListener("keydown", ({ key }) => key === "Escape" && zoomTo(nodes[0]));
  const move = (box, key) => {
    const node = nodeOf.get(box);
    if (key === "ArrowUp") return boxes.get(node.parent) ?? box;
    if (key !== "ArrowDown") return undefined;
    return boxes.get(childrenOf(node).find((child) => boxes.has(child))) ?? box;
  };
  group(graph, [...boxes.values()], { first: boxes.get(focus), move });
}

export function flameView() {
  weighTree();
  if (nodes[0].value === 0) return hint("Nothing in this selection.");
  const programs = childrenOf(nodes[0]);
  const root = programs.length === 1 ? programs[0] : nodes[0];
  const zoomed = nodes[Number.parseInt(selection.zoom, 10)];
  const focus = zoomed?.parent && zoomed.value > 0 ? zoomed : root;
  const { boxes, rows, labelledRows } = layOut(root, focus);

  const { tone } = selection.metric;
  const canvas = styled({ "--depth": rows }, make("div", [...boxes.values()]));
  const graph = styled({ "--labelled": labelledRows }, make("div#flame-graph", canvas));
  const status = make("p#flame-status.hint", HINT);
  interact(graph, boxes, focus, status);
  const keys = [
    ["your code", "user"],
    ["libraries", "library"],
    ...(root.spin > 0 ? [["spinning, as it waits", "spin"]] : []),
  ];
  const reset = focus !== root && button("#flame-reset.plain", "Zoom out", () => zoomTo(nodes[0]));
  const toolbar = make("div.toolbar", make("span", legend(keys), reset), searchBar(focus, boxes));
  return make(`div.flame.${tone}`, toolbar, graph, status);
}
