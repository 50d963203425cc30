// The recording, as html.c wrote it. Nothing here depends on the selection.
import { sum } from "./lists.js";
import { unpack } from "./unpack.js";

const data = await unpack();

// A table of columns.h as a list of objects, each with its index. `more` names the fields that are
// added later: objects that all have one shape are much faster.
function rowsOf({ length, ...columns }, ...more) {
  const fieldOf = (column) => column.replace("+", "");
  const names = ["index", ...Object.keys(columns).map(fieldOf), ...more];
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const rows = Array.from({ length }, (_, index) => ({ ...blank, index }));
  for (const [column, values] of Object.entries(columns)) {
    const name = fieldOf(column);
    if (name !== column) for (let i = 1; i < length; i++) values[i] += values[i - 1];
    const isTime = name.endsWith("seconds");
    for (let i = 0; i < length; i++) rows[i][name] = isTime ? values[i] / 1e6 : values[i];
  }
  return rows;
}

// The JSON report, but for the lists below.
export const profile = data.profile;
export const sources = data.sources;
export const scons = { jobs: data.scons_jobs, seconds: data.scons_seconds };
export const criticalPath = rowsOf(data.critical_path);
export const families = rowsOf(data.families);
export const flows = rowsOf(data.flows, "end_seconds", "cut_seconds", "row");
export const stages = rowsOf(data.stages);
export const processes = rowsOf(data.processes, "end_seconds", "cut_seconds", "name");
export const threads = rowsOf(data.threads, "first", "end");
export const frames = rowsOf(data.frames, "spins", "unrecorded", "user", "call");
const length = sum(data.samples, (table) => table.length);
// Each thread has those from its `first` up to its `end`.
export const samples = {
  length,
  frame: new Uint32Array(length),
  metric: new Uint8Array(length),
  value: new Float64Array(length),
  start: new Float64Array(length),
  end: new Float64Array(length),
};
// Samples were merged within cells of this many seconds, unless it is 0.
export const grid = data.grid_seconds;

const METRIC_TITLES = {
  cpu: "CPU time",
  wait: "Waiting",
  system: "System time",
  page_faults: "Page faults",
  allocated: "Bytes allocated",
  allocations: "Blocks allocated",
  peak: "Bytes at the peak",
  touched: "Touched at the peak",
};

export const metrics = data.metrics.map((metric, index) => ({
  ...metric,
  index,
  title: METRIC_TITLES[metric.name] ?? metric.name,
  tone: { cpu: "cpu", system: "cpu", wait: "wait" }[metric.name] ?? "memory",
}));

export function metricNamed(name) {
  return metrics.find((metric) => metric.name === name);
}

export const CPU = metricNamed("cpu");
export const WAIT = metricNamed("wait");

// Of a row of the report, which names its function by index.
export function functionOf(row) {
  return profile.functions[row.function];
}

// The rows whose CPU time is spent waiting.
export function spins({ role, name }) {
  return role === "mark" && name.startsWith("<waiting for ");
}

function linkProcesses() {
  for (const process of processes) {
    process.flow = flows[process.flow] ?? null;
    process.name = profile.programs[process.program].name;
    process.end_seconds = process.start_seconds + process.wall_seconds;
  }
  for (const flow of flows) {
    flow.family = families[flow.family];
    flow.end_seconds = flow.start_seconds + flow.wall_seconds;
  }
}

// Each table has the samples of some whole threads, in order. Its times are in microseconds, and
// count from the process's start.
function joinSamples() {
  const scales = metrics.map((metric) => metric.scale);
  const { value, start, end } = samples;
  const tables = data.samples.splice(0).reverse();
  let table = { length: 0 };
  let [next, row] = [0, 0];
  for (const thread of threads) {
    thread.process = processes[thread.process];
    thread.first = next;
    thread.end = next + thread.samples;
    if (thread.samples > 0 && row === table.length) {
      [table, row] = [tables.pop(), 0];
      samples.frame.set(table.frame, next);
      samples.metric.set(table.metric, next);
    }
    for (; next < thread.end; next++, row++) {
      value[next] = table.value[row] / scales[table.metric[row]];
      start[next] = thread.process.start_seconds + table.start[row] / 1e6;
      end[next] = start[next] + table.duration[row] / 1e6;
    }
  }
  for (const metric of metrics) metric.recorded = samples.metric.includes(metric.index);
}

// A parent comes before its children.
function linkFrames() {
  for (const list of [profile.functions, profile.lines, profile.arcs]) {
    for (const [index, item] of list.entries()) item.index = index;
  }
  for (const frame of frames) {
    const fn = profile.functions[frame.function];
    const parent = frames[frame.parent] ?? null;
    frame.function = fn;
    frame.parent = parent;
    frame.line = profile.lines[frame.line] ?? null;
    frame.spins = spins(fn);
    frame.unrecorded = fn.role === "mark" && fn.name === "<unrecorded>";
    // What MPI calls has no frames of its own, so only marks are inside it.
    const isInside = parent?.in_mpi && fn.role === "mark" && fn.name !== "<unknown>";
    frame.in_mpi = Boolean(frame.in_mpi || isInside);
    // The innermost frame of the user's, and the library function that it called.
    frame.user = fn.role === "user" ? frame : (parent?.user ?? null);
    frame.call = fn.role === "user" ? null : (parent?.call ?? (fn.role === "library" ? fn : null));
  }
}

linkProcesses();
joinSamples();
linkFrames();
