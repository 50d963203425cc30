// The flat profile, and the chosen function with its callers and callees.
import { choose, onChoice, profile } from "./data.js";
import { byId, fill, functionLink, make, origin, showSection, titled } from "./dom.js";
import { calls, place, range, seconds, shortName } from "./format.js";
import { numberColumn, secondsColumn, shareColumn, Table, textColumn } from "./table.js";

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
  ["<unknown>", "Code at an address outside every known program and library."],
  ["<stack cut>", "It stands for the outer callers that could not be found."],
]);

function flatTable() {
  const nameCell = (fn) => titled(fn.name, make("span", shortName(fn.name), origin(fn)));
  const columns = [
    textColumn("Function", (fn) => fn.name, nameCell),
    shareColumn("Self %", (fn) => fn.self_seconds, profile.cpu_seconds),
    secondsColumn("Self s", "self_seconds", "CPU time in the function itself"),
    secondsColumn("Total s", "total_seconds", "CPU time in it and in all that it called"),
    profile.wait_seconds > 0 &&
      secondsColumn("Waiting s", "total_wait_seconds", "Time blocked in it and below it"),
    numberColumn(
      "Calls",
      (fn) => fn.calls ?? (fn.calls_at_least || null),
      (_, fn) => calls(fn),
      CALLS_HELP,
    ),
  ];
  return new Table(columns, profile.functions, (fn) => choose(profile.functions.indexOf(fn)));
}

// `end` is the end of the arcs to list: "caller" or "callee".
function arcTable(title, arcs, end) {
  if (arcs.length === 0) return make("p.hint", `No ${end}s were seen.`);
  arcs.sort((a, b) => b.seconds - a.seconds || b.wait_seconds - a.wait_seconds);
  const columns = [
    textColumn(
      title,
      (arc) => profile.functions[arc[end]].name,
      (arc) => [functionLink(arc[end]), arc.caller === arc.callee && make("small", "recursive")],
    ),
    secondsColumn("CPU s", "seconds", "In the callee and below it, when called by the caller"),
    profile.wait_seconds > 0 && secondsColumn("Waiting s", "wait_seconds"),
    numberColumn("Calls", (arc) => arc.calls),
  ];
  const { element } = new Table(columns, arcs);
  element.id = `${end}s`;
  return element;
}

function describeFunction(index) {
  const fn = profile.functions[index];
  const where = [fn.module, place(fn)].filter(Boolean).join(", ");
  const spread = (over, label) => over?.count > 1 && make("p.hint", `${label}: ${range(over)}`);
  const into = profile.arcs.filter((arc) => arc.callee === index);
  const from = profile.arcs.filter((arc) => arc.caller === index);
  fill(
    byId("function"),
    make("h3", fn.name, titled(fn.file ?? "", make("small", where))),
    fn.role === "mark" && make("p", MARKS.get(fn.name)),
    make("p.hint", `Self ${seconds(fn.self_seconds)} s, total ${seconds(fn.total_seconds)} s`),
    (profile.families ?? []).length <= 1 && spread(fn.over_runs, "Self time of a run"),
    spread(fn.over_ranks, "Self time of a rank"),
    arcTable("Called by", into, "caller"),
    arcTable("Calls to", from, "callee"),
  );
}

export function showFunctions() {
  if (profile.functions.length === 0) return;
  const table = flatTable();
  table.filterBy(byId("function-filter"), (fn) => `${fn.name}\n${fn.module}\n${place(fn)}`);
  fill(byId("flat"), table.element);
  onChoice((index) => {
    table.select(profile.functions[index]);
    describeFunction(index);
  });
  showSection("functions");
}
