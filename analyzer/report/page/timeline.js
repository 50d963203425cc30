// The timeline: Flows, what each program, rank or thread did when, and the live memory.
import { Axis } from "./axis.js";
import { areaTrack, highest, lane, Series, stack } from "./chart.js";
import { CPU, flows, frames, grid, profile, samples, WAIT } from "./data.js";
import { button, hint, legend, make, marked, titled } from "./dom.js";
import { flowTrack } from "./flow_bars.js";
import { bytes, count, quantity } from "./format.js";
import { liveIsKnown, liveSeries } from "./heap.js";
import { group } from "./keys.js";
import { divideIntoLanes } from "./lanes.js";
import { most } from "./lists.js";
import { fittedName } from "./names.js";
import { select, selection } from "./selection.js";
import { sums } from "./sums.js";

const MOST_COLUMNS = 480;
const LEAST_COLUMNS = 40;
// With fewer samples to a column, a busy thread looks ragged.
const COLUMN_SAMPLES = 4;
// Columns above this share of those with anything in them do not set the scale.
const USUAL = 0.9;

const spinning = Uint8Array.from(frames, (frame) => frame.spins);

function showsTime() {
  return selection.metric === CPU || selection.metric === WAIT;
}

// CPU time and waiting are drawn together. Gives layers, in the metric's unit for each second.
function layersOf({ threads, members }, axis, columns) {
  const isTime = showsTime();
  const tones = isTime ? ["cpu", "spin", "wait"] : [selection.metric.tone];
  const series = tones.map((tone) => new Series(columns, tone));
  const [drawn, waiting] = isTime ? [CPU.index, WAIT.index] : [selection.metric.index, -1];
  const { values } = sums;
  const { metric: metricOf, frame, start, end: endOf } = samples;
  const scale = 1 / axis.length;
  for (const { process, first, end } of threads) {
    const origin = axis.originFor(process);
    for (let i = first; i < end; i++) {
      const metric = metricOf[i];
      if ((metric !== drawn && metric !== waiting) || values[i] === 0) continue;
      const layer = metric === waiting ? 2 : isTime ? spinning[frame[i]] : 0;
      series[layer].add((start[i] - origin) * scale, (endOf[i] - origin) * scale, values[i]);
    }
  }
  return stack(series, columns / axis.length / members);
}

// For time, a whole number of threads: those that are usually at work in the busiest lane.
function commonTop(allLayers) {
  if (!showsTime()) return most(allLayers, highest);
  const usual = (layers) => {
    const heights = layers[selection.metric === CPU ? 1 : 2].edge.filter((each) => each > 0.01);
    return heights.sort()[Math.floor(USUAL * (heights.length - 1))] ?? 0;
  };
  return Math.max(Math.ceil(most(allLayers, usual) - 0.35), 1);
}

function activityLanes(lanes, axis, columns) {
  const { metric } = selection;
  const allLayers = lanes.map((each) => layersOf(each, axis, columns));
  const top = commonTop(allLayers);
  const rows = lanes.map(({ label, choose, value }, i) => {
    const text = fittedName(label);
    const name = titled(label, choose ? button(".label", text, choose) : make("span.label", text));
    return lane(
      "activity",
      name,
      areaTrack(allLayers[i], top),
      value > 0 && quantity(value, metric),
      metric.title,
    );
  });
  const isDrawn = (i) => allLayers.some((layers) => !layers[i].isEmpty);
  const keys = showsTime()
    ? [
        ["working", "cpu"],
        ["spinning, as it waits", "spin"],
        ["waiting", "wait"],
      ].filter((_, i) => isDrawn(i))
    : [[metric.title.toLowerCase(), metric.tone]];
  return { rows, keys, top };
}

function memoryLane(axis) {
  const series = liveSeries(axis, MOST_COLUMNS, [], ["memory"]);
  const layers = stack(series, 1);
  const top = highest(layers);
  const label = button(".label", "Heap memory", () => select({ view: "memory" }));
  const help = "The top of the chart, whose columns are means over time";
  return top > 0 && lane("heap", label, areaTrack(layers, top), `↑ ${bytes(top)}`, help);
}

function flowLane(axis) {
  const label = button(".label", "Flows", () => select({ view: "flows" }));
  return lane("flows", label, flowTrack(axis), count(sums.flows.length), "Flows selected");
}

function divisionButtons(offered, division) {
  const buttons = offered.map((each) =>
    marked(
      each === division,
      button("", each, () => select({ lanes: each })),
    ),
  );
  return offered.length > 1 && group(make("span#divisions.switch", buttons), buttons);
}

function remarks(axis, top) {
  return [
    "Drag to select a span of time; click a name or a Flow to select it.",
    showsTime() && ` A full row is ${top === 1 ? "one thread" : `${top} threads`}.`,
    axis.cuts.length > 0 && " Pauses of over 5 s were cut out.",
    grid >= axis.length / LEAST_COLUMNS && ` Samples were merged, in steps of ${grid} s.`,
  ];
}

export function drawTimeline() {
  if (sums.threads.length === 0) return make("p.caution", "Nothing ran in this selection.");
  const axis = new Axis();
  const fitting = Math.round(axis.length / (COLUMN_SAMPLES * profile.sample_seconds));
  const columns = Math.min(Math.max(fitting, LEAST_COLUMNS), MOST_COLUMNS);
  const { offered, division, lanes } = divideIntoLanes();
  const { rows, keys, top } = activityLanes(lanes, axis, columns);
  const hasCritical = sums.flows.some((flow) => flow.critical);
  const chart = make(
    `div#lanes.chart${lanes.length > 16 ? ".dense" : ""}${lanes.length <= 4 ? ".sparse" : ""}`,
    lane("scale", make("span.label"), axis.draw()),
    flows.length > 0 && flowLane(axis),
    rows,
    liveIsKnown && memoryLane(axis),
  );
  return [
    make(
      "div.toolbar",
      make("h2", "Timeline"),
      divisionButtons(offered, division),
      make(
        "span.legend",
        legend([...(hasCritical ? [["critical path", "critical"]] : []), ...keys]),
      ),
    ),
    group(axis.makeDraggable(chart), [...chart.querySelectorAll("button")]),
    hint(remarks(axis, top)),
  ];
}
