// The flat profile and the hot lines, and the chosen function's callers and callees.
import { callSite, choose, functionColumn, leadsToLine, reveal, toneOf } from "./choice.js";
import { CPU, families, functionOf, profile, WAIT } from "./data.js";
import { hint, make, titled } from "./dom.js";
import { count, place, quantity, range } from "./format.js";
import { greatestFirst } from "./lists.js";
import { selection } from "./selection.js";
import { total } from "./sums.js";
import { metricColumn, numberColumn, shareColumn, table, textColumn } from "./table.js";
import { lineValue, totalsOf } from "./totals.js";

const CALLS_HELP = "Exact. Blank where calls were not counted; ≥ where only some were";

// The rows that are not code.
const MARKS = new Map([
  ["<unsampled>", "CPU time that no sample covers, such as that of a thread too short to get one."],
  [
    "<unrecorded>",
    "CPU time that the kernel charged outside the recording, as when a process exits.",
  ],
  ["<sfprof>", "The profiler's own time."],
  ["<waiting for OpenMP>", "Time in the OpenMP runtime, mostly waiting for other threads."],
  ["<waiting for MPI>", "Time in the MPI library, waiting for other ranks."],
  ["<waiting for GPU>", "Time in the GPU's driver, waiting for the device."],
  ["<Python start-up and exit>", "The interpreter's time before and after the script."],
  ["<unknown>", "Code at an address outside every known program and library."],
  ["<stack cut>", "It stands for the outer callers that could not be found."],
]);

// Counts have no thread or time, so a selection cannot divide them.
function callsColumn(rows) {
  const value = (row) => row.calls ?? (row.calls_at_least || null);
  const format = (calls, row) => `${row.calls === null ? "≥ " : ""}${count(calls)}`;
  const known = !selection.narrowed && rows.some((row) => value(row) !== null);
  return known && numberColumn("Calls", value, format, CALLS_HELP);
}

// Gives a figure of each of a `kind` of totalsOf, and one of the waiting that goes beside CPU time.
function figures(kind) {
  const { metric } = selection;
  const { self, total: all } = totalsOf(metric)[kind];
  const waits = metric === CPU && total(WAIT) > 0 ? totalsOf(WAIT)[kind].total : null;
  const waiting = ({ index }) => waits?.[index] ?? 0;
  return {
    self: ({ index }) => self[index],
    total: ({ index }) => all[index],
    // Of the whole recording's CPU time, there are also rows for calls that were never sampled.
    isPresent: (row) =>
      all[row.index] > 0 || waiting(row) > 0 || (metric === CPU && !selection.narrowed),
    waiting,
    waitColumn: waits && metricColumn("Waiting", waiting, WAIT, "Time blocked in it and below it"),
  };
}

export function functionsView() {
  const { metric } = selection;
  const of = figures("functions");
  const present = greatestFirst(profile.functions.filter(of.isPresent), of.total);
  const rows = greatestFirst(present, of.self);
  const columns = [
    functionColumn("Function", (fn) => fn),
    shareColumn("Self %", of.self, total(metric), toneOf),
    metricColumn("Self", of.self, metric, "In the function itself"),
    metricColumn("Total", of.total, metric, "In it and in all that it called"),
    of.waitColumn,
    callsColumn(rows),
  ];

  return table("flat", columns, rows, {
    caption: hint(
      "Click a function for its callers and source.",
      selection.narrowed && " Calls are known only for the whole recording.",
    ),
    textOf: (fn) => `${fn.name}\n${fn.module}\n${place(fn)}`,
    choose: (fn) => reveal(fn),
    isCurrent: (fn) => fn === selection.function,
  });
}

export function linesView() {
  const { metric } = selection;
  const value = (line) => lineValue(metric, line);
  const rows = profile.lines.filter((line) => value(line) > 0);
  const columns = [
    textColumn("Line", place, (line) => titled(line.file, make("span", place(line)))),
    functionColumn("Function", functionOf),
    shareColumn("Share", value, total(metric), () => metric.tone),
    metricColumn("Own", value, metric),
    metricColumn("Total", figures("lines").total, metric, "With all that it called"),
  ];
  return table("hot-lines", columns, greatestFirst(rows, value), {
    caption: hint("A line's own figure includes the system libraries that it calls."),
    textOf: (line) => `${line.file}\n${functionOf(line).name}`,
    ...leadsToLine(functionOf),
  });
}

// `end` is the end of the arcs to list: "caller" or "callee".
function arcTable(title, fn, end) {
  const of = figures("arcs");
  const otherEnd = end === "caller" ? "callee" : "caller";
  const arcs = profile.arcs.filter((arc) => arc[otherEnd] === fn.index && of.isPresent(arc));
  if (arcs.length === 0) return hint(`No ${end}s were seen.`);
  const listed = (arc) => profile.functions[arc[end]];
  const columns = [
    functionColumn(title, listed),
    metricColumn("Total", of.total, selection.metric, "In the callee and below, from the caller"),
    arcs.some(of.waiting) && of.waitColumn,
    callsColumn(arcs),
  ];
  const follow = (arc) => choose(listed(arc), end === "caller" && callSite(listed(arc), fn));
  const rows = greatestFirst(greatestFirst(arcs, of.waiting), of.total);
  return table(`${end}s`, columns, rows, { choose: follow });
}

export function describeFunction(fn) {
  const { metric, narrowed } = selection;
  const of = figures("functions");
  const lacksLines = fn.role !== "mark" && !fn.file && "no line information";
  const where = [fn.module, place(fn), lacksLines].filter(Boolean).join(", ");
  const spread = (over, label) =>
    over?.count > 1 && metric === CPU && !narrowed && hint(`${label}: ${range(over)}`);
  return [
    make("h3", fn.name),
    titled(fn.file, hint(where)),
    fn.role === "mark" && make("p", MARKS.get(fn.name)),
    make(
      "p",
      `${metric.title}: ${quantity(of.self(fn), metric)} in itself, `,
      `${quantity(of.total(fn), metric)} in all`,
    ),
    families.length <= 1 && spread(fn.over_runs, "Self time of a run"),
    spread(fn.over_ranks, "Self time of a rank"),
    make("div.arcs", arcTable("Called by", fn, "caller"), arcTable("Calls to", fn, "callee")),
  ];
}
