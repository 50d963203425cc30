// The hot loops under the machine's ceilings, on logarithmic axes.
import { functionColumn, leadsToLine, reveal, wholeNote } from "./choice.js";
import { functionOf, profile } from "./data.js";
import { hint, make, shape } from "./dom.js";
import { counted, percent, place } from "./format.js";
import { groupBy } from "./lists.js";
import { numberColumn, secondsColumn, table, wordColumn } from "./table.js";

const PLOT = { width: 640, height: 380, left: 52, right: 120, top: 12, bottom: 40 };

// The labels of neighbouring ceilings are this far apart along them.
const LABEL_LENGTH = 85;
// A loop with fewer flops for each byte does next to no arithmetic, and is only in the table.
const LEAST_INTENSITY = 0.005;

function giga(value) {
  return String(Number((value / 1e9).toPrecision(3)));
}

function vectorName(vectorBytes) {
  return vectorBytes ? `${8 * vectorBytes}-bit` : "scalar";
}

// Covers the values with whole powers of ten.
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(Math.ceil(Math.log10(Math.max(...values))), low + 1);
  const at = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => Number(`1e${low + i}`));
  return { at, ticks, least: ticks[0], most: ticks[high - low] };
}

function roofGrid(x, y) {
  const [left, right] = [x.at(x.least), x.at(x.most)];
  const [bottom, top] = [y.at(y.least), y.at(y.most)];
  const middle = { "text-anchor": "middle" };
  const turned = `translate(12 ${(top + bottom) / 2}) rotate(-90)`;
  return [
    x.ticks.map((tick) => [
      shape("path", { class: "grid", d: `M${x.at(tick)} ${top}V${bottom}` }),
      shape("text", { x: x.at(tick), y: bottom + 15, ...middle }, String(tick)),
    ]),
    y.ticks.map((tick) => [
      shape("path", { class: "grid", d: `M${left} ${y.at(tick)}H${right}` }),
      shape("text", { x: left - 6, y: y.at(tick) + 4, "text-anchor": "end" }, giga(tick)),
    ]),
    shape("text", { x: (left + right) / 2, y: bottom + 33, ...middle }, "flops for each byte"),
    shape("text", { transform: turned, ...middle }, "Gflop/s"),
  ];
}

function roofs({ arithmetic, levels }, x, y) {
  const peak = Math.max(...arithmetic.map((each) => each.flops_per_second));
  const line = (x1, y1, x2, y2) =>
    shape("path", { class: "roof", d: `M${x.at(x1)} ${y.at(y1)}L${x.at(x2)} ${y.at(y2)}` });
  const slope = (y.at(10) - y.at(1)) / (x.at(10) - x.at(1));
  const flat = arithmetic.map(({ vector_bytes: width, flops_per_second: rate }) => [
    line(Math.max(rate / levels[0].bytes_per_second, x.least), rate, x.most, rate),
    shape("text", { x: x.at(x.most) + 6, y: y.at(rate) + 4 }, `${vectorName(width)} ${giga(rate)}`),
  ]);
  const sloped = levels.map(({ name, bytes_per_second: rate }, level) => {
    const start = Math.max(x.least, y.least / rate);
    const turn = `rotate(${(Math.atan(slope) * 180) / Math.PI})`;
    const transform = `translate(${x.at(start)} ${y.at(start * rate)}) ${turn}`;
    return [
      line(start, start * rate, peak / rate, peak),
      shape(
        "text",
        { transform, x: 10 + LABEL_LENGTH * (level % 2), y: -3 },
        `${name} ${giga(rate)} GB/s`,
      ),
    ];
  });
  return [flat, sloped];
}

// A loop that is held by memory has a second mark, at its flops for each byte from there.
function loopMark(kernel, x, y) {
  const [cx, cy] = [x.at(kernel.flops / kernel.bytes), y.at(kernel.flops_per_second)];
  const number = profile.kernels.indexOf(kernel) + 1;
  const name = `${functionOf(kernel).name} ${place(kernel)}`;
  const far = kernel.bound === "memory" && x.at(kernel.flops / kernel.memory_bytes);
  const mark = shape(
    "g",
    { class: "loop" },
    shape("title", {}, `${name}: ${giga(kernel.flops)} Gflop, ${giga(kernel.bytes)} GB`),
    far && shape("path", { class: "link", d: `M${cx} ${cy}H${far}` }),
    far && shape("circle", { class: "hollow", cx: far, cy, r: 4 }),
    shape("circle", { cx, cy, r: 8 }),
    shape("text", { x: cx, y: cy + 4, "text-anchor": "middle" }, String(number)),
  );
  mark.addEventListener("click", () => reveal(functionOf(kernel), kernel));
  return mark;
}

function roofChart(ceilings, kernels) {
  const rates = ceilings.arithmetic.map((each) => each.flops_per_second);
  const ridges = ceilings.levels.map((level) => Math.max(...rates) / level.bytes_per_second);
  const intensities = kernels.flatMap((each) => [
    each.flops / each.bytes,
    each.flops / (each.bound === "memory" ? each.memory_bytes : each.bytes),
  ]);
  const x = logAxis([...ridges, ...intensities, 0.01], PLOT.left, PLOT.width - PLOT.right);
  const speeds = [...rates, rates[0] / 10, ...kernels.map((each) => each.flops_per_second)];
  const y = logAxis(speeds, PLOT.height - PLOT.bottom, PLOT.top);
  const marks = kernels.map((kernel) => loopMark(kernel, x, y)).reverse();
  const frame = {
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
    role: "img",
    "aria-label": "Roofline",
  };
  const chart = shape("svg", frame, roofGrid(x, y), roofs(ceilings, x, y), marks);
  return make("figure", make("figcaption", counted(ceilings.threads, "thread")), chart);
}

function kernelTable() {
  const columns = [
    numberColumn("#", (row) => profile.kernels.indexOf(row) + 1),
    functionColumn("Function", functionOf),
    wordColumn("Loop", place),
    secondsColumn("CPU s", "seconds"),
    numberColumn("Threads", (row) => row.threads),

    numberColumn("Gflop/s", (row) => row.flops_per_second, giga),
    numberColumn("GB/s", (row) => row.bytes_per_second, giga, "Loaded and stored"),
    wordColumn("Arithmetic", (row) => (row.flops ? vectorName(row.vector_bytes) : "")),
    wordColumn("Bound", (row) => row.bound ?? ""),
    numberColumn(
      "Of limit",
      (row) => row.of_limit,
      (share) => percent(share, 1),
    ),
    wordColumn("Limit", (row) => row.limit ?? ""),
  ];
  return table("kernels", columns, profile.kernels, leadsToLine(functionOf));
}

function uncountedList({ uncounted, cpu_seconds: whole }) {
  const timed = uncounted.filter((part) => part.seconds >= 0.001 * whole && part.seconds > 0);
  const flows = groupBy(
    uncounted.filter((part) => part.seconds === null),
    (part) => part.reason,
  );
  const items = [
    timed.map(({ name, reason, seconds }) =>
      make("li", `${percent(seconds, whole)} ${name && `${name}: `}${reason}`),
    ),
    [...flows].map(([reason, parts]) =>
      make("li", `${parts.map((part) => part.name).join(", ")}: ${reason}`),
    ),
  ].flat();
  return items.length > 0 && [hint("Not counted:"), make("ul", items)];
}

export function rooflineView() {
  const drawable = profile.kernels.filter(
    (each) =>
      each.flops_per_second > 0 && each.bytes > 0 && each.flops >= LEAST_INTENSITY * each.bytes,
  );
  const charts = [...groupBy(drawable, (each) => each.threads)].map(([threads, kernels]) =>
    roofChart(
      profile.roofline.ceilings.find((each) => each.threads === threads),
      kernels,
    ),
  );
  return make(
    "div#roofline",
    wholeNote(),
    hint(
      "Hot loops, by the bytes that they load and store, under this machine's ceilings. A ring ",
      "places a loop by its bytes from memory alone. Arithmetic ceilings are for single ",
      "precision; halve those of vectors for double.",
    ),
    make("div.figures", charts),
    profile.kernels.length > 0 && kernelTable(),
    make("div#uncounted", uncountedList(profile.roofline)),
  );
}
