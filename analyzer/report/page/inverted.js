// The inverted call tree: functions by their own share, and under each the callers that led to it.
import { functionCell, NO_LINE, reveal, toneOf } from "./choice.js";
import { frames } from "./data.js";
import { fill, hint, make, styled } from "./dom.js";
import { place } from "./format.js";
import { keepFocus } from "./keys.js";
import { greatestFirst, groupBy, heaviestKey, sum } from "./lists.js";
import { selection } from "./selection.js";
import { total } from "./sums.js";
import { metricColumn, shareColumn, table, textColumn, wordColumn } from "./table.js";
import { totalsOf } from "./totals.js";

const OPEN_DEPTH = 4;

// By the path of a row, whether the reader opened it or closed it.
const opened = new Map();

// A stack is {frame, value}: the frame that it has been followed up to, and its own figure.
function addRows(rows, stacks, parent) {
  const branches = [...groupBy(stacks, ({ frame }) => frame.function)].map(([fn, own]) => ({
    fn,
    stacks: own,
    value: sum(own, (stack) => stack.value),
    depth: parent ? parent.depth + 1 : 0,
    path: `${parent?.path ?? ""}/${fn.index}`,
    leaf: parent?.leaf ?? fn,
    hasCallers: own.some(({ frame }) => frame.parent),
  }));
  for (const [order, row] of greatestFirst(branches, (each) => each.value).entries()) {
    // The heaviest path starts open.
    row.heaviest = order === 0 && (parent?.heaviest ?? true);
    row.open = row.hasCallers && (opened.get(row.path) ?? (row.heaviest && row.depth < OPEN_DEPTH));
    rows.push(row);
    if (!row.open) continue;
    const called = row.stacks.filter(({ frame }) => frame.parent);
    const callers = called.map(({ frame, value }) => ({ frame: frame.parent, value }));
    addRows(rows, callers, row);
  }
  return rows;
}

// In a caller, that is the line of the call.
function lineOf({ stacks }) {
  const line = ({ frame }) => frame.line;
  return heaviestKey(stacks, line, ({ value }) => value) ?? NO_LINE;
}

function treeCell(row) {
  const twisty = make(`span.twisty${row.open ? ".open" : ""}${row.hasCallers ? "" : ".none"}`);
  return styled({ "--depth": row.depth }, make("span.branch", twisty, functionCell(row.fn)));
}

export function invertedView() {
  const { metric } = selection;
  const { self } = totalsOf(metric).frames;
  const sampled = frames.filter(({ index }) => self[index] > 0);
  const stacks = sampled.map((frame) => ({ frame, value: self[frame.index] }));
  const view = make("div");
  const setOpen = (row, open) => {
    opened.set(row.path, open);
    keepFocus(draw);
  };
  const columns = [
    textColumn("Function, then its callers", (row) => row.fn.name, treeCell),
    wordColumn("Line", (row) => (lineOf(row) === NO_LINE ? "" : place(lineOf(row)))),
    shareColumn(
      "Share",
      (row) => row.value,
      total(metric),
      (row) => toneOf(row.leaf),
    ),
    metricColumn("Self", "value", metric, "Of the function at the top, when called this way"),
  ];
  const options = {
    caption: hint("Each function's own share, divided among the callers that led to it."),
    unsorted: true,
    isCurrent: (row) => row.fn === selection.function && place(lineOf(row)) === selection.line,
    choose: (row, { target }) =>
      target.matches(".twisty") ? setOpen(row, !row.open) : reveal(row.fn, lineOf(row)),
    onKey: (row, event) => {
      const open = { ArrowRight: true, ArrowLeft: false }[event.key];
      if (open === undefined || open === row.open || !row.hasCallers || event.altKey) return;
      event.stopPropagation();
      setOpen(row, open);
    },
  };
  const draw = () => fill(view, table("inverted", columns, addRows([], stacks, null), options));
  return draw();
}
