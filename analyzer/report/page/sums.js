// The selected samples, summed by frame and by thread. It follows analyzer/assemble/selection.c.
import {
  CPU,
  flows,
  frames,
  metricNamed,
  metrics,
  processes,
  samples,
  threads,
  WAIT,
} from "./data.js";
import { distinct, entry, most, sum } from "./lists.js";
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
  processes: [],
  flows: [],
  // Processes do not peak together, so a peak is that of the one that held most; or null.
  largest: null,
};

const selectedFlows = new Uint8Array(flows.length);

// A thread has a sum for each metric. It also has one of CPU time, and one of waiting, for each kind
// of frame. A kind is made of these bits.
const [SPINS, IN_MPI, UNRECORDED] = [1, 2, 4];
const KINDS = 5;
const kindOf = Uint8Array.from(frames, (frame) =>
  frame.unrecorded ? UNRECORDED : SPINS * frame.spins + IN_MPI * frame.in_mpi,
);
const CPU_KINDS = metrics.length;
const WAIT_KINDS = CPU_KINDS + KINDS;
const WIDTH = WAIT_KINDS + KINDS;
const byThread = new Float64Array(threads.length * WIDTH);

// The threads of the selected Flows, programs and ranks.
export function threadsAmongSelected() {
  const [flow, family, program] = ["flow", "family", "program"].map(
    (key) => new Set(selection[key]),
  );
  const { byFlow, path, ranks } = selection;
  const hasFlow = (one) =>
    flow.has(one.target) || family.has(one.family.name) || (path.length > 0 && one.critical);
  const hasRank = (rank) =>
    ranks.some(([low, high, step]) => rank >= low && rank <= high && (rank - low) % step === 0);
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

const isOfPeak = Uint8Array.from(metrics, (metric) => metric.of_peak);

// What each thread's blocks came to at its process's peak, and when that was.
function findPeaks() {
  const peak = metricNamed("peak").index;
  const [bytes, times] = [new Float64Array(threads.length), new Float64Array(threads.length)];
  for (const { index, first, end } of threads) {
    for (let i = first; i < end; i++) {
      if (samples.metric[i] !== peak) continue;
      bytes[index] += samples.value[i];
      times[index] = samples.start[i];
    }
  }
  return { bytes, times };
}

const peaks = findPeaks();

function largestProcess() {
  const held = new Float64Array(processes.length);
  for (const { index, process } of sums.threadsAtAnyTime) {
    held[process.index] +=
      peaks.bytes[index] * selectedShare(peaks.times[index], peaks.times[index]);
  }
  const bytes = most(held);
  return bytes > 0 ? processes[held.indexOf(bytes)] : null;
}

// Gives whether it had anything in the span. `byFrame` has the frames of each metric, end to end.
function addThread({ index, first, end }, byFrame, withPeak) {
  const { byTime, withinRuns } = selection;
  const { frame: frameOf, metric: metricOf, value: whole, start, end: endOf } = samples;
  const [cpu, wait, at, values] = [CPU.index, WAIT.index, index * WIDTH, sums.values];
  let any = false;
  for (let i = first; i < end; i++) {
    const value = byTime ? whole[i] * selectedShare(start[i], endOf[i]) : whole[i];
    const frame = frameOf[i];
    const kind = kindOf[frame];
    // What no process recorded belongs to a whole run.
    if (value === 0 || (kind === UNRECORDED && withinRuns)) continue;
    const metric = metricOf[i];
    if (isOfPeak[metric] && !withPeak) continue;
    values[i] = value;
    byFrame[metric * kindOf.length + frame] += value;
    if (kind !== UNRECORDED) byThread[at + metric] += value;
    if (metric === cpu) byThread[at + CPU_KINDS + kind] += value;
    else if (metric === wait) byThread[at + WAIT_KINDS + kind] += value;
    any = true;
  }
  return any;
}

function sumSelected() {
  if (sums.filters === selection.filters) return;
  sums.filters = selection.filters;
  sums.values.fill(0);
  byThread.fill(0);
  const byFrame = new Float64Array(metrics.length * frames.length);
  sums.self = metrics.map((_, i) => byFrame.subarray(i * frames.length, (i + 1) * frames.length));
  const tids = new Set(selection.thread.map(Number));
  sums.threadsAtAnyTime = threadsAmongSelected().filter(({ tid }) => !tids.size || tids.has(tid));
  sums.largest = largestProcess();
  sums.threads = sums.threadsAtAnyTime.filter(
    (thread) =>
      addThread(thread, byFrame, thread.process === sums.largest) ||
      !selection.byTime ||
      selectedSeconds(thread.process) > 0,
  );
  sums.processes = distinct(sums.threads, (thread) => thread.process);
  sums.flows = distinct(sums.processes, (process) => process.flow);
  selectedFlows.fill(0);
  for (const flow of sums.flows) selectedFlows[flow.index] = 1;
}

export function isSelectedFlow(flow) {
  return selectedFlows[flow.index] === 1;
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
    const [cpu, wait] = [at + CPU_KINDS, at + WAIT_KINDS];
    const mpiSpin = byThread[cpu + IN_MPI + SPINS];
    const mpiCpu = byThread[cpu + IN_MPI] + mpiSpin;
    group.spin += byThread[cpu + SPINS] + mpiSpin;
    group.mpiSpin += mpiSpin;
    group.mpiCpu += mpiCpu;
    group.mpi += mpiCpu + byThread[wait + IN_MPI] + byThread[wait + IN_MPI + SPINS];
    group.forRanks += mpiSpin + byThread[wait + IN_MPI + SPINS];
    group.unrecorded += byThread[cpu + UNRECORDED];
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
