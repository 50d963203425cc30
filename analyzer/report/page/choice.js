// Choosing a function, and the parts of tables that views of the selection share.
import { CPU, frames, profile, spins, WAIT } from "./data.js";
import { byId, make } from "./dom.js";
import { place } from "./format.js";
import { greatest, heaviestKey } from "./lists.js";
import { nameCell } from "./names.js";
import { select, selection } from "./selection.js";

import { barColumn, metricColumn, secondsColumn, textColumn } from "./table.js";
import { lineValue, totalsOf } from "./totals.js";

// For `choose`, where the line is not known and no other should be marked in its place.
export const NO_LINE = { file: "?" };

// Shows a function's callers and source. `where` has the file and line to mark: by default, those
// with most of the metric.
export function choose(fn, where, changes = {}) {
  select({ function: fn.index, line: where ? place(where) || place(NO_LINE) : null, ...changes });
}

// The same, and scrolls the page to it.
export function reveal(fn, where) {
  choose(fn, where);
  (byId("listing").firstChild ?? byId("chosen")).scrollIntoView({ block: "nearest" });
}

// Until the reader chooses, it is code that they can change: the user's function with the most in
// itself and in the libraries that it calls.
export function chosenFunction() {
  if (selection.function) return selection.function;
  const { metric } = selection;
  const { self } = totalsOf(metric).functions;
  const values = new Float64Array(self.length);
  for (const line of profile.lines) values[line.function] += lineValue(metric, line);
  const value = ({ index }) => Math.max(values[index], self[index]);
  const present = profile.functions.filter((fn) => value(fn) > 0);
  const own = present.filter((fn) => fn.role === "user");
  return greatest(own.length > 0 ? own : present, value);
}

// The line from which a function made the calls that took most.
export function callSite(caller, callee) {
  const calls = frames.filter(
    (each) => each.function === callee && each.parent?.function === caller,
  );
  const weights = [selection.metric, CPU, WAIT].map((metric) => totalsOf(metric).frames.total);
  const weight = weights.find((values) => calls.some(({ index }) => values[index] > 0));
  if (!weight) return NO_LINE;
  const lineOf = (frame) => frame.parent.line;
  return heaviestKey(calls, lineOf, ({ index }) => weight[index]) ?? NO_LINE;
}

// With its module, where its name alone may not tell it from another.
export function functionCell(fn) {
  const helps = fn.role === "library" || profile.programs.length > 1;
  return nameCell(fn.name, helps && !fn.name.startsWith(fn.module) && fn.module);
}

export function functionColumn(title, functionOf) {
  return textColumn(
    title,
    (row) => functionOf(row)?.name ?? "",
    (row) => functionOf(row) && functionCell(functionOf(row)),
  );
}

// Options of a table whose rows are each a {function, file, line}.
export function leadsToLine(functionOf) {
  return {
    choose: (row) => functionOf(row) && reveal(functionOf(row), row),
    isCurrent: (row) =>
      functionOf(row) === selection.function && (place(row) || place(NO_LINE)) === selection.line,
  };
}

export function toneOf(fn) {
  return spins(fn) && selection.metric === CPU ? "spin" : selection.metric.tone;
}

// For groups from sumThreadsBy.
export function timeColumns(rows, moreParts = []) {
  const { metric } = selection;
  return [
    metric !== CPU && metric !== WAIT && metricColumn(metric.title, "value", metric),
    secondsColumn("CPU s", "cpu"),
    secondsColumn("Waiting s", "wait", "Time blocked"),
    barColumn(rows, [
      ["work", "cpu", (row) => Math.max(row.cpu - row.spin, 0)],
      ["spinning", "spin", (row) => row.spin],
      ["waiting", "wait", (row) => row.wait],
      ...moreParts,
    ]),
  ];
}

// Goes above figures that the selection cannot divide.
export function wholeNote(subject = "These figures are of the whole recording") {
  return selection.narrowed && make("p.whole", `${subject}, whatever is selected.`);
}
