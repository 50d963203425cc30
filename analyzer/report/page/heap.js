// Heap memory: the lines that asked for it, and how much of it was live over time.
import { Series } from "./chart.js";
import { frames, metricNamed, profile, samples } from "./data.js";
import { greatestFirst, groupBy, sum } from "./lists.js";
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
  const bytes = new Float64Array(frames.length);
  for (let i = 0; i < samples.length; i++) {
    if (samples.metric[i] === ALLOCATED.index) bytes[samples.frame[i]] += samples.value[i];
  }
  const framesOf = groupBy(frames, ({ index }) => own[index]);
  const asks = (row) =>
    sum(framesOf.get(row), ({ index }) => bytes[index]) <= row.allocated_bytes * (1 + 1e-4);
  const asking = new Set(profile.allocations.filter((row) => framesOf.has(row) && asks(row)));
  const askers = [];
  for (const { index, function: fn, parent } of frames) {
    const isAsker = fn.role === "user" && asking.has(own[index]);
    askers.push(isAsker ? own[index] : parent && askers[parent.index]);
  }
  return askers.map((row, index) => row ?? own[index] ?? null);
}

export const siteOf = findSites();

// A page made with --from lacks what was freed. That does no harm if nothing was.
function isLiveKnown() {
  const all = (field) => sum(profile.allocations, (row) => row[field]);
  return FREED.recorded || (ALLOCATED.recorded && all("allocated_bytes") === all("peak_bytes"));
}

export const liveIsKnown = isLiveKnown();

// A block lives until it is freed or its process ends, and may be from before the selected span.
// This calls `visit(frame, bytes, from, to)` for each change in what the selected threads hold.
function eachChange(axis, visit) {
  const { metric, frame, value, start, end: endOf } = samples;
  const [allocated, freed, scale] = [ALLOCATED.index, FREED.index, 1 / axis.length];
  for (const { process, first, end } of sums.threadsAtAnyTime) {
    const origin = axis.originFor(process);
    const to = Math.min((process.end_seconds - origin) * scale, 1);
    for (let i = first; i < end && to > 0; i++) {
      if (metric[i] !== allocated && metric[i] !== freed) continue;
      const from = Math.max(((start[i] + endOf[i]) / 2 - origin) * scale, 0);
      if (from < to) visit(frame[i], metric[i] === freed ? -value[i] : value[i], from, to);
    }
  }
}

// The lines that held anything on the axis, by bytes times the time for which they held them.
export function largestSites(axis) {
  const held = new Float64Array(frames.length);
  eachChange(axis, (frame, bytes, from, to) => {
    held[frame] += bytes * (to - from);
  });
  const holders = frames.filter(({ index }) => held[index] !== 0 && siteOf[index]);
  const sites = [...groupBy(holders, ({ index }) => siteOf[index])].map(([site, own]) => ({
    site,
    held: sum(own, ({ index }) => held[index]),
  }));
  return greatestFirst(
    sites.filter((each) => each.held >= 1),
    (each) => each.held,
  ).map((each) => each.site);
}

// Gives a series of live bytes for each of `sites`, and a last one for all other lines.
export function liveSeries(axis, columns, sites, tones) {
  const series = tones.map((tone) => new Series(columns, tone));
  const layers = Uint8Array.from(siteOf, (site) =>
    sites.includes(site) ? sites.indexOf(site) : sites.length,
  );
  eachChange(axis, (frame, bytes, from, to) =>
    series[layers[frame]].add(from, to, bytes * (to - from) * columns),
  );
  return series;
}
