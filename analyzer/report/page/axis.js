// The axis of time that the timeline and the chart of memory share, and choosing a span on it.
import { flows, processes } from "./data.js";
import { make, share, styled, titled } from "./dom.js";
import { select, selection } from "./selection.js";
import { sums } from "./sums.js";

// Flows may come from builds days apart, so a longer pause than this, in seconds, is cut out.
const LONGEST_PAUSE = 5;
const MOST_CUTS_SHOWN = 30;
// Further along the axis, a mark has no room for its label.
const LAST_MARK = 0.88;
const SHORTEST_DRAG_PIXELS = 5;

// The stretches between such pauses: when each starts, and how much was cut out before it.
function findStretches() {
  const lives = [...flows, ...processes].sort((a, b) => a.start_seconds - b.start_seconds);
  const stretches = [{ start: 0, cut: 0 }];
  let end = 0;
  for (const life of lives) {
    const pause = life.start_seconds - end;
    if (pause > LONGEST_PAUSE) {
      stretches.at(-1).end = end;
      stretches.push({ start: life.start_seconds, cut: stretches.at(-1).cut + pause });
    }
    life.cut_seconds = stretches.at(-1).cut;
    end = Math.max(end, life.end_seconds);
  }
  stretches.at(-1).end = Number.POSITIVE_INFINITY;
  return stretches;
}

const stretches = findStretches();

function lastStretch(hasBegun) {
  let [low, high] = [0, stretches.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (hasBegun(stretches[middle])) low = middle;
    else high = middle;
  }
  return stretches[low];
}

function withoutPauses(time) {
  const { end, cut } = lastStretch(({ start }) => start <= time);
  return Math.min(time, end) - cut;
}

// The step between about five marks.
function roundStep(length) {
  const unit = 10 ** Math.floor(Math.log10(length / 5));
  return unit * [1, 2, 5, 10].find((factor) => length / (unit * factor) <= 8);
}

// It covers what is selected. A position on it runs from 0 to 1.
export class Axis {
  constructor() {
    let [start, end] = [Number.POSITIVE_INFINITY, 0];
    for (const life of sums.processes.concat(sums.flows)) {
      start = Math.min(start, life.start_seconds);
      end = Math.max(end, life.end_seconds);
    }
    this.from = Math.max(start, selection.from);
    this.to = Math.min(end, selection.to);
    this.origin = withoutPauses(this.from);
    this.length = Math.max(withoutPauses(this.to) - this.origin, 1e-6);
    this.cuts = stretches.filter(({ start }) => start > this.from && start < this.to);
  }

  // The time that has the position 0, for one who counts within the life of a process or Flow.
  originFor(life) {
    return this.origin + life.cut_seconds;
  }

  position(time, life) {
    return (time - this.originFor(life)) / this.length;
  }

  timeAt(position) {
    const time = this.origin + position * this.length;
    return time + lastStretch(({ start, cut }) => start - cut <= time).cut;
  }

  label(time, finer = 1) {
    const decimals = Math.max(Math.ceil(-Math.log10(roundStep(this.length) / finer) - 1e-9), 0);
    return time.toFixed(decimals);
  }

  // Marks at round times, and where pauses were cut out.
  draw() {
    const step = roundStep(this.length);
    const marks = [];
    for (
      let i = Math.ceil(this.origin / step);
      i * step < this.origin + LAST_MARK * this.length;
      i++
    ) {
      const position = (i * step - this.origin) / this.length;
      const tick = make("span.tick", `${this.label(this.timeAt(position))} s`);
      marks.push(styled({ left: share(position, 1) }, tick));
    }
    for (const { start, cut } of this.cuts.length <= MOST_CUTS_SHOWN ? this.cuts : []) {
      const left = share(start - cut - this.origin, this.length);
      marks.push(titled("A pause was cut out", styled({ left }, make("span.cut"))));
    }
    return make("div.track.axis", marks);
  }

  selectSpan(from, to) {
    select({ from: this.label(this.timeAt(from), 1000), to: this.label(this.timeAt(to), 1000) });
  }

  // Dragging across the tracks inside `chart` selects a span.
  makeDraggable(chart) {
    chart.addEventListener("pointerdown", (down) => {
      const track = down.target.closest(".track");
      if (!track || down.button !== 0) return;
      const { left, width } = track.getBoundingClientRect();
      const positionOf = ({ clientX }) => Math.min(Math.max((clientX - left) / width, 0), 1);
      const spanTo = (event) => [positionOf(down), positionOf(event)].sort((a, b) => a - b);
      const isDrag = (event) => Math.abs(event.clientX - down.clientX) >= SHORTEST_DRAG_PIXELS;
      const brush = make("div.brush");
      const dragging = new AbortController();
      const on = (type, listener) =>
        window.addEventListener(type, listener, { signal: dragging.signal });
      const finish = () => {
        dragging.abort();
        brush.remove();
      };
      on("pointermove", (event) => {
        if (!isDrag(event)) return;
        const [from, to] = spanTo(event);
        const offset = left - chart.getBoundingClientRect().left + from * width;
        chart.append(styled({ left: `${offset}px`, width: `${(to - from) * width}px` }, brush));
      });
      on("pointercancel", finish);
      on("pointerup", (event) => {
        finish();
        const [from, to] = spanTo(event);
        if (isDrag(event) && from < to) this.selectSpan(from, to);
      });
    });
    return chart;
  }
}
