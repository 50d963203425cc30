// The Flows on the timeline, with those that ran together one above another.
import { flows } from "./data.js";
import { make, share, styled, titled } from "./dom.js";
import { counted, duration } from "./format.js";
import { most } from "./lists.js";
import { selectFlows } from "./selection.js";
import { isSelectedFlow } from "./sums.js";

// More rows than this are drawn over each other.
const MOST_ROWS = 24;
// Neighbours narrower than these shares of the axis become one bar.
const NARROWEST = 0.004;
const MOST_BARS = 1000;

export function outcome({ status }) {
  if (status < 0) return "unfinished";
  return status === 0 ? "" : `failed with status ${status}`;
}

// Gives each Flow the first row that is free when it starts.
function assignRows() {
  const ends = [];
  const inOrder = [...flows].sort((a, b) => a.start_seconds - b.start_seconds);
  for (const flow of inOrder) {
    const free = ends.findIndex((end) => end <= flow.start_seconds);
    const row = free < 0 ? ends.length : free;
    ends[row] = flow.end_seconds;
    flow.row = row % MOST_ROWS;
  }
  return inOrder;
}

const inOrder = assignRows();

function toneOf(flow) {
  if (!isSelectedFlow(flow)) return "left-out";
  if (outcome(flow)) return "failed";
  return flow.critical ? "critical" : "ordinary";
}

function gatherBars(shown, axis, narrowest) {
  const bars = [];
  const lastIn = new Map();
  for (const flow of shown) {
    const from = Math.max(axis.position(flow.start_seconds, flow), 0);
    const to = Math.min(axis.position(flow.end_seconds, flow), 1);
    const tone = toneOf(flow);
    const last = lastIn.get(flow.row + tone);
    if (last && to - last.from < narrowest) {
      last.to = Math.max(last.to, to);
      last.count++;
    } else {
      bars.push({ flow, from, to, tone, count: 1 });
      lastIn.set(flow.row + tone, bars.at(-1));
    }
  }
  return bars;
}

function drawBar({ flow, from, to, tone, count }, rows, axis) {
  const bar = make(`span.flow.${tone}`, count === 1 && to - from > 0.03 && flow.target);
  bar.addEventListener("click", (event) =>
    count > 1 ? axis.selectSpan(from, to) : selectFlows("flow", flow.target, event),
  );
  const title =
    count > 1
      ? `${counted(count, "Flow")}: click to zoom in`
      : `${flow.target}: ${duration(flow.wall_seconds)} ${outcome(flow)}`;
  const box = { left: share(from, 1), width: share(to - from, 1), top: share(flow.row, rows) };
  return titled(title, styled(box, bar));
}

export function flowTrack(axis) {
  const shown = inOrder.filter(
    (flow) => flow.end_seconds > axis.from && flow.start_seconds < axis.to,
  );
  const rows = most(shown, (flow) => flow.row) + 1;
  const bars = gatherBars(shown, axis, Math.max(NARROWEST, rows / MOST_BARS));
  const drawn = bars.map((bar) => drawBar(bar, rows, axis));
  return styled({ "--rows": rows }, make(rows > 6 ? "div.track.crowded" : "div.track", drawn));
}
