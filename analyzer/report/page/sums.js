// The selected samples, summed by frame and by thread. It follows analyzer/assemble/selection.c.
import { CPU, frames, metrics, samples, threads, WAIT } from "./data.js";
import { entry, sum } from "./lists.js";
import { onSelection, selectedSeconds, selection } from "./selection.js";

export const sums = {
  filters: null,
  // The selected part of each sample's value.
  values: new Float64Array(samples.length),
  // By metric and then by frame, of the stacks that end there.
  self: [],
  // The selected ones, and those that would be without the span of time.
  threads: [],
  threadsAtAnyTime: [],
  processes: new Set(),
  flows: new Set(),
};

// What each thread did. Spinning and time in MPI are parts of CPU time, or of waiting.
const [SPIN, MPI_SPIN, MPI_CPU, MPI_WAIT, FOR_RANKS, UNRECORDED] = [0, 1, 2, 3, 4, 5].map(
  (i) => metrics.length + i,
);
const WIDTH = UNRECORDED + 1;
const byThread = new Float64Array(threads.length * WIDTH);

// The threads of the selected Flows, programs and ranks.
export function threadsAmongSelected() {
  const [flow, family, program] = ["flow", "family", "program"].map(
    (key) => new Set(selection[key]),
  );
  const { byFlow, path, ranks } = selection;
  const hasFlow = (one) =>
    flow.has(one.target) || family.has(one.family.name) || (path.length > 0 && one.critical);
  const hasRank = (rank) => ranks.some(([low, high]) => rank >= low && rank <= high);
  return threads.filter(
    ({ process }) =>
      (!byFlow || (process.flow !== null && hasFlow(process.flow))) &&
      (program.size === 0 || program.has(process.name)) &&
      (!ranks || (process.rank !== null && hasRank(process.rank))),
  );
}

function selectedShare(start, end) {
  const { from, to } = selection;
  if (end <= start) return Number(start >= from && start < to);
  return Math.max(Math.min(end, to) - Math.max(start, from), 0) / (end - start);
}

// Gives whether it had anything in the span.
function addThread(thread) {
  const at = thread.index * WIDTH;
  const { byTime, withinRuns } = selection;
  let any = false;
  for (let i = thread.first; i < thread.end; i++) {
    const frame = frames[samples.frame[i]];
    const metric = samples.metric[i];
    const value = samples.value[i] * (byTime ? selectedShare(samples.start[i], samples.end[i]) : 1);
    // What no process recorded belongs to a whole run.
    if (value === 0 || (frame.unrecorded && withinRuns)) continue;
    sums.values[i] = value;
    sums.self[metric][frame.index] += value;
    byThread[at + (frame.unrecorded ? UNRECORDED : metric)] += value;
    any = true;
    if (metric !== CPU.index && metric !== WAIT.index) continue;
    if (frame.spins && metric === CPU.index)
      byThread[at + (frame.in_mpi ? MPI_SPIN : SPIN)] += value;
    if (frame.in_mpi) byThread[at + (metric === CPU.index ? MPI_CPU : MPI_WAIT)] += value;
    if (frame.in_mpi && frame.spins) byThread[at + FOR_RANKS] += value;
  }
  return any;
}

function sumSelected() {
  if (sums.filters === selection.filters) return;
  sums.filters = selection.filters;
  sums.values.fill(0);
  byThread.fill(0);
  sums.self = metrics.map(() => new Float64Array(frames.length));
  const tids = new Set(selection.thread.map(Number));
  sums.threadsAtAnyTime = threadsAmongSelected().filter(({ tid }) => !tids.size || tids.has(tid));
  sums.threads = sums.threadsAtAnyTime.filter(
    (thread) => addThread(thread) || !selection.byTime || selectedSeconds(thread.process) > 0,
  );
  sums.processes = new Set(sums.threads.map((thread) => thread.process));
  sums.flows = new Set(sums.threads.map((thread) => thread.process.flow));
  sums.flows.delete(null);
}

export function total(metric) {
  return sum(sums.self[metric.index]);
}

function emptyGroup(key) {
  return {
    key,
    threads: [],
    value: 0,
    cpu: 0,
    wait: 0,
    spin: 0,
    mpiSpin: 0,
    mpiCpu: 0,
    mpi: 0,
    forRanks: 0,
    unrecorded: 0,
  };
}

// Sums the selected threads in groups, and leaves out those whose key is null. A group's `value` is
// that of the selected metric. Neither it nor `cpu` has the time that no process recorded.
export function sumThreadsBy(keyOf) {
  const groups = new Map();
  for (const thread of sums.threads) {
    const key = keyOf(thread);
    if (key === null) continue;
    const group = entry(groups, key, () => emptyGroup(key));
    const at = thread.index * WIDTH;
    group.threads.push(thread);
    group.value += byThread[at + selection.metric.index];
    group.cpu += byThread[at + CPU.index];
    group.wait += byThread[at + WAIT.index];
    group.spin += byThread[at + SPIN] + byThread[at + MPI_SPIN];
    group.mpiSpin += byThread[at + MPI_SPIN];
    group.mpiCpu += byThread[at + MPI_CPU];
    group.mpi += byThread[at + MPI_CPU] + byThread[at + MPI_WAIT];
    group.forRanks += byThread[at + FOR_RANKS];
    group.unrecorded += byThread[at + UNRECORDED];
  }
  return [...groups.values()];
}

// The same with that time, for groups of whole runs.
export function withUnrecorded(group) {
  group.cpu += group.unrecorded;
  if (selection.metric === CPU) group.value += group.unrecorded;
  return group;
}

sumSelected();
onSelection(sumSelected);
