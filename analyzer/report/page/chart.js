// Figures over time, as stacked areas.
import { make, shape, titled } from "./dom.js";
import { most } from "./lists.js";

const HEIGHT = 100;

// An amount in each of the equal columns of an axis.
export class Series {
  constructor(columns, tone) {
    this.tone = tone;
    this.columns = columns;
    this.amounts = new Float64Array(columns + 1);
    // Changes in what every column from there on gets, so that a long span costs no more.
    this.steps = new Float64Array(columns + 2);
  }

  // Spreads an amount evenly between two positions of the axis.
  add(from, to, amount) {
    const start = Math.min(Math.max(from, 0), 1 - 1e-9) * this.columns;
    const end = Math.min(Math.max(to, 0), 1) * this.columns;
    const [first, last] = [Math.floor(start), Math.floor(end)];
    if (last <= first) {
      this.amounts[first] += amount;
      return;
    }
    const rate = amount / (end - start);
    this.amounts[first] += rate * (first + 1 - start);
    this.amounts[last] += rate * (end - last);
    this.steps[first + 1] += rate;
    this.steps[last] -= rate;
  }

  // Gives each column's amount, times `factor`.
  values(factor) {
    let rate = 0;
    return this.amounts.slice(0, this.columns).map((amount, column) => {
      rate += this.steps[column];
      return Math.max((amount + rate) * factor, 0);
    });
  }
}

// Gives the series as layers, each with its top edge above those before it.
export function stack(series, factor) {
  let edge = null;
  return series.map((each) => {
    const below = edge;
    edge = each.values(factor).map((value, column) => value + (below?.[column] ?? 0));
    return { tone: each.tone, edge, isEmpty: edge.every((top, i) => top === (below?.[i] ?? 0)) };
  });
}

export function highest(layers) {
  return most(layers.at(-1).edge);
}

function outline(edge, top) {
  let path = `M0 ${HEIGHT}`;
  let level = HEIGHT;
  for (let column = 0; column < edge.length; column++) {
    const y = Math.round(HEIGHT * (1 - Math.min(edge[column] / top, 1)));
    if (y !== level) path += `H${column}V${y}`;
    level = y;
  }
  return `${path}H${edge.length}V${HEIGHT}Z`;
}

// A track whose full height stands for `top`.
export function areaTrack(layers, top) {
  const drawn = layers.filter((layer) => !layer.isEmpty && top > 0).reverse();
  const viewBox = `0 0 ${layers[0].edge.length} ${HEIGHT}`;
  const paths = drawn.map(({ tone, edge }) =>
    shape("path", { class: tone, d: outline(edge, top) }),
  );
  const picture = shape(
    "svg",
    { viewBox, preserveAspectRatio: "none", "aria-hidden": true },
    paths,
  );
  return make("div.track", picture);
}

// A row of a chart: a label, a track and a figure.
export function lane(kind, label, track, figure, help) {
  return make(`div.lane.${kind}`, label, track, titled(help, make("span.figure", figure)));
}
