// Heap memory: the lines that asked for it, and how much of it was live over time.
import { Series } from "./chart.js";
import { frames, metricNamed, profile, samples } from "./data.js";
import { entry, greatestFirst, sum } from "./lists.js";
import { sums } from "./sums.js";

const ALLOCATED = metricNamed("allocated");
const FREED = metricNamed("freed");

function siteKey(fn, where) {
  return `${fn} ${where?.file ?? null} ${where?.line ?? null}`;
}

// Gives each frame its row of profile.allocations: the innermost that is not a wrapper of malloc,
// or else its own. A wrapper has a row only for stacks with none of the user's code above it, and
// is known by having allocated more than that row says.
function findSites() {
  const listed = new Map(profile.allocations.map((row) => [siteKey(row.function, row), row]));
  const own = frames.map((frame) => listed.get(siteKey(frame.function.index, frame.line)));
  const allocated = new Map();
  for (let i = 0; i < samples.length; i++) {
    if (samples.metric[i] !== ALLOCATED.index || !own[samples.frame[i]]) continue;
    entry(allocated, own[samples.frame[i]], () => ({ bytes: 0 })).bytes += samples.value[i];
  }
  const asks = (row) => (allocated.get(row)?.bytes ?? 0) <= row.allocated_bytes * (1 + 1e-4);
  const askers = [];
  for (const { index, function: fn, parent } of frames) {
    const isAsker = fn.role === "user" && own[index] && asks(own[index]);
    askers.push(isAsker ? own[index] : parent && askers[parent.index]);
  }
  return askers.map((row, index) => row ?? own[index] ?? null);
}

export const siteOf = findSites();

// An earlier release did not record what was freed. That does no harm if nothing was.
function isLiveKnown() {
  const all = (field) => sum(profile.allocations, (row) => row[field]);
  return FREED.recorded || (ALLOCATED.recorded && all("allocated_bytes") === all("peak_bytes"));
}

export const liveIsKnown = isLiveKnown();

// The lines that the selected threads used at any time, by the most that they allocated at once.
export function sitesByLargestSample() {
  const largest = new Map();
  for (const { first, end } of sums.threadsAtAnyTime) {
    for (let i = first; i < end; i++) {
      const site = samples.metric[i] === ALLOCATED.index && siteOf[samples.frame[i]];
      if (site) largest.set(site, Math.max(largest.get(site) ?? 0, samples.value[i]));
    }
  }
  return greatestFirst([...largest.keys()], (site) => largest.get(site));
}

// Gives a series of live bytes for each tone. `layerOf(site)` says which a line's bytes go in.
// A block lives until it is freed or its process ends, and may be from before the selected span.
export function liveSeries(axis, columns, tones, layerOf) {
  const series = tones.map((tone) => new Series(columns, tone));
  const layers = siteOf.map(layerOf);
  for (const { process, first, end } of sums.threadsAtAnyTime) {
    const to = Math.min(axis.position(process.end_seconds, process), 1);
    if (to <= 0) continue;
    for (let i = first; i < end; i++) {
      const metric = samples.metric[i];
      if (metric !== ALLOCATED.index && metric !== FREED.index) continue;
      const from = Math.max(axis.position((samples.start[i] + samples.end[i]) / 2, process), 0);
      const bytes = metric === FREED.index ? -samples.value[i] : samples.value[i];
      if (from < to) series[layers[samples.frame[i]]].add(from, to, bytes * (to - from) * columns);
    }
  }
  return series;
}
