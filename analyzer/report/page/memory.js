// Live memory over time, and the lines that asked for it.
import { Axis } from "./axis.js";
import { areaTrack, highest, lane, stack } from "./chart.js";
import { functionColumn, leadsToLine } from "./choice.js";
import { functionOf, metricNamed } from "./data.js";
import { hint, legend, make } from "./dom.js";
import { bytes, count, place } from "./format.js";
import { largestSites, liveIsKnown, liveSeries, siteOf } from "./heap.js";
import { entry, greatestFirst } from "./lists.js";
import { shortName } from "./names.js";
import { sums } from "./sums.js";
import { bytesColumn, numberColumn, table, wordColumn } from "./table.js";

const COLUMNS = 480;
// Of the lines that held most.
const TONES = ["first", "second", "third", "fourth", "fifth"];

function sumSites() {
  const rows = new Map();
  for (const name of ["peak", "touched", "allocated", "allocations"]) {
    for (const [frame, value] of sums.self[metricNamed(name).index].entries()) {
      const site = siteOf[frame];
      if (value === 0 || !site) continue;
      const zeros = { peak: 0, touched: 0, allocated: 0, allocations: 0 };
      entry(rows, site, () => ({ ...site, ...zeros }))[name] += value;
    }
  }
  const byAllocated = greatestFirst([...rows.values()], (row) => row.allocated);
  return greatestFirst(byAllocated, (row) => row.peak);
}

function liveChart() {
  const axis = new Axis();
  const sites = largestSites(axis).slice(0, TONES.length);
  const tones = [...TONES.slice(0, sites.length), "queued"];
  const series = liveSeries(axis, COLUMNS, sites, tones);
  const layers = stack(series, 1);
  const top = highest(layers);
  const names = sites.map((site) => place(site) || shortName(functionOf(site).name));
  const keys = [...names, "other lines"].map((name, i) => [name, tones[i]]);
  const scale = [top, top / 2, 0].map((value) => make("span", value > 0 ? bytes(value) : "0"));
  const chart = make(
    "div#live.chart",
    lane("scale", make("span.label"), axis.draw()),
    lane("tall", make("span.label.levels", scale), areaTrack(layers, top)),
  );
  const shown = keys.filter((_, i) => !layers[i].isEmpty);
  return (
    top > 0 && [make("div.toolbar", make("span.legend", legend(shown))), axis.makeDraggable(chart)]
  );
}

function peakRemark() {
  const { name, pid } = sums.largest ?? {};
  return sums.largest
    ? `The peak is that of the selected process that held most, ${name} (${pid}).`
    : "No process peaked in this selection.";
}

export function memoryView() {
  const columns = [
    functionColumn("Function", functionOf),
    wordColumn("Line", place),
    bytesColumn("At the peak", "peak"),
    bytesColumn("Touched", "touched"),
    bytesColumn("Allocated", "allocated"),
    numberColumn("Blocks", (row) => Math.round(row.allocations) || null, count),
  ];
  const options = {
    caption: hint("Heap memory, by the line that asked for it. ", peakRemark()),
    ...leadsToLine(functionOf),
  };
  return [
    liveIsKnown && sums.threads.length > 0 && liveChart(),
    table("allocations", columns, sumSites(), options),
  ];
}
