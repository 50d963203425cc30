// The selected figures of functions, arcs and lines. It follows analyzer/assemble/totals.c.
import { frames, profile, WAIT } from "./data.js";
import { entry, groupBy } from "./lists.js";
import { sums } from "./sums.js";

const { functions, arcs, lines } = profile;

// Under recursion a function, arc or line counts a stack only at its outermost frame. This gives
// the index of what each frame counts for, or -1.
function outermost(indexOf, count) {
  const own = Int32Array.from(frames, (frame) => indexOf(frame) ?? -1);
  const counts = new Int32Array(frames.length).fill(-1);
  const depths = new Int32Array(count);
  for (const step of depthFirst) {
    const index = own[step < 0 ? ~step : step];
    if (index < 0) continue;
    if (step < 0) depths[index]--;
    else if (depths[index]++ === 0) counts[step] = index;
  }
  return counts;
}

// The index of each frame as it is entered, and its complement as it is left.
function walk() {
  const children = groupBy(frames, (frame) => frame.parent);
  const steps = [];
  for (const open = (children.get(null) ?? []).map(({ index }) => index); open.length > 0; ) {
    const step = open.pop();
    steps.push(step);
    if (step < 0) continue;
    open.push(~step);
    for (const child of children.get(frames[step]) ?? []) open.push(child.index);
  }
  return steps;
}

const depthFirst = walk();
const arcKey = (caller, callee) => caller * functions.length + callee;
const arcIndex = new Map(arcs.map((arc) => [arcKey(arc.caller, arc.callee), arc.index]));
const countsFor = {
  functions: outermost((frame) => frame.function.index, functions.length),
  lines: outermost((frame) => frame.line?.index, lines.length),
  arcs: outermost(
    ({ parent, function: fn }) => parent && arcIndex.get(arcKey(parent.function.index, fn.index)),
    arcs.length,
  ),
};

function addUp(metric) {
  const self = sums.self[metric.index];
  const zeros = (list) => new Float64Array(list.length);
  const result = {
    frames: { self, total: self.slice() },
    functions: { self: zeros(functions), total: zeros(functions) },
    lines: { self: zeros(lines), library: zeros(lines), total: zeros(lines) },
    arcs: { total: zeros(arcs) },
  };
  const below = result.frames.total;
  for (let i = frames.length; i-- > 0; ) {
    if (below[i] === 0) continue;
    const { parent, function: fn, user } = frames[i];
    if (parent) below[parent.index] += below[i];
    result.functions.self[fn.index] += self[i];
    // Spinning has a row of its own, and is not charged to the calling line.
    if (user?.line && (fn.role !== "mark" || metric === WAIT)) {
      result.lines[fn.role === "user" ? "self" : "library"][user.line.index] += self[i];
    }
    for (const kind in countsFor) {
      if (countsFor[kind][i] >= 0) result[kind].total[countsFor[kind][i]] += below[i];
    }
  }
  return result;
}

const known = new WeakMap();

// Arrays by index: {frames, functions: {self, total}, lines: {self, library, total}, arcs: {total}}.
export function totalsOf(metric) {
  return entry(known, sums.self[metric.index], () => addUp(metric));
}

// A line's own figure, and that of the system libraries that it called.
export function lineValue(metric, { index }) {
  const { self, library } = totalsOf(metric).lines;
  return self[index] + library[index];
}
