// The flame graph: callers above callees, each as wide as its time.
import { choose, profile, stacks } from "./data.js";
import { byId, fill, make, share, showSection } from "./dom.js";
import { percent, place, seconds, shortName } from "./format.js";

// Narrower boxes, as a share of the graph, are drawn only after zooming in.
const NARROWEST = 0.001;
const NARROWEST_LABEL = 0.022;
const FLAME_HINT = "Callers are above their callees. Click a box to zoom in and to choose it.";

const flame = { root: null, focus: null, metric: "cpu", boxes: new Map() };

function flameNode(name, parent, index) {
  return { name, parent, index, children: [], cpu: 0, wait: 0, own: { cpu: 0, wait: 0 } };
}

function buildFlameTree() {
  const root = flameNode("all", null, null);
  const nodes = [];
  for (const [parent, index, program, cpu, wait] of stacks) {
    const { name } = index === null ? profile.programs[program] : profile.functions[index];
    const node = flameNode(name, parent === null ? root : nodes[parent], index);
    Object.assign(node, { cpu, wait, own: { cpu, wait } });
    node.parent.children.push(node);
    nodes.push(node);
  }
  for (const node of nodes.reverse()) {
    node.parent.cpu += node.cpu;
    node.parent.wait += node.wait;
  }
  if (root.children.length !== 1) return root;
  return Object.assign(root.children[0], { parent: null });
}

function describeNode(node) {
  const { metric, root } = flame;
  const fn = profile.functions[node.index];
  const where = fn ? [fn.module, place(fn)].filter(Boolean).join(", ") : "";
  return (
    `${shortName(node.name)}${where && ` (${where})`}: ${seconds(node[metric])} s, ` +
    `${percent(node[metric], root[metric])} of ${metric === "cpu" ? "CPU time" : "waiting"}; ` +
    `${seconds(node.own[metric])} s in itself`
  );
}

function drawBox(node, depth, left, width, outer) {
  const role = profile.functions[node.index]?.role ?? "program";
  const box = make(`button.box.${role}${outer ? ".outer" : ""}`, shortName(node.name));
  box.type = "button";
  box.classList.toggle("sliver", width < NARROWEST_LABEL);
  box.style.left = share(left, 1);
  box.style.width = share(width, 1);
  box.style.setProperty("--depth", depth);
  // A function keeps one shade wherever it appears.
  box.style.setProperty("--shade", (((node.index ?? 0) * 7) % 10) / 10);
  flame.boxes.set(box, node);
}

// Gives the number of rows.
function layOutFlame() {
  const { metric, focus } = flame;
  const outer = [];
  for (let node = focus.parent; node; node = node.parent) outer.unshift(node);
  for (const [depth, node] of outer.entries()) drawBox(node, depth, 0, 1, true);

  let rows = 0;
  const queue = focus[metric] > 0 ? [{ node: focus, depth: outer.length, left: 0 }] : [];
  for (const { node, depth, left } of queue) {
    drawBox(node, depth, left, node[metric] / focus[metric], false);
    rows = depth + 1;
    let next = left;
    for (const child of node.children.sort((a, b) => b[metric] - a[metric])) {
      const width = child[metric] / focus[metric];
      if (width < NARROWEST) break;
      queue.push({ node: child, depth: depth + 1, left: next });
      next += width;
    }
  }
  return rows;
}

// Time under a match counts once, however many more matches lie below it.
function matchedSeconds(matches) {
  let total = 0;
  const queue = [flame.root];
  for (const node of queue) {
    if (matches(node)) total += node[flame.metric];
    else for (const child of node.children) queue.push(child);
  }
  return total;
}

function searchFlame() {
  const typed = byId("flame-search").value.trim().toLowerCase();
  const matches = (node) => node.name.toLowerCase().includes(typed);
  for (const [box, node] of flame.boxes) box.classList.toggle("unmatched", !matches(node));
  const found = typed && matchedSeconds(matches);
  byId("flame-matched").textContent =
    typed && `Matches: ${seconds(found)} s, ${percent(found, flame.root[flame.metric])}`;
}

function drawFlame(metric, focus) {
  Object.assign(flame, { metric, focus, boxes: new Map() });
  const rows = layOutFlame();
  const canvas = make(`div.${metric}`, [...flame.boxes.keys()]);
  canvas.style.setProperty("--depth", rows);
  const nothing = make("p.hint", `No ${metric === "cpu" ? "CPU time" : "waiting"} was recorded.`);
  fill(byId("flame-graph"), rows > 0 ? canvas : nothing);
  byId("flame-cpu").setAttribute("aria-pressed", metric === "cpu");
  byId("flame-wait").setAttribute("aria-pressed", metric === "wait");
  byId("flame-reset").disabled = focus === flame.root;
  byId("flame-status").textContent = FLAME_HINT;
  searchFlame();
}

function zoomTo(node) {
  drawFlame(flame.metric, node);
  // The box that had the keyboard's focus has been replaced.
  for (const [box, drawn] of flame.boxes) if (drawn === node) box.focus({ preventScroll: true });
}

export function showFlame() {
  flame.root = buildFlameTree();
  const graph = byId("flame-graph");
  graph.addEventListener("click", ({ target }) => {
    const node = flame.boxes.get(target);
    if (!node) return;
    zoomTo(node);
    if (node.index !== null) choose(node.index);
  });
  graph.addEventListener("keydown", ({ key }) => key === "Escape" && zoomTo(flame.root));
  for (const type of ["mouseover", "focusin"]) {
    graph.addEventListener(type, ({ target }) => {
      const node = flame.boxes.get(target);
      if (node) target.title = describeNode(node);
      byId("flame-status").textContent = node ? target.title : FLAME_HINT;
    });
  }
  byId("flame-cpu").addEventListener("click", () => drawFlame("cpu", flame.root));
  byId("flame-wait").addEventListener("click", () => drawFlame("wait", flame.root));
  byId("flame-reset").addEventListener("click", () => drawFlame(flame.metric, flame.root));
  byId("flame-search").addEventListener("input", searchFlame);
  drawFlame("cpu", flame.root);
  showSection("flame");
}
