// The chosen function's source, with the figures of each line.
import { CPU, profile, sources, WAIT } from "./data.js";
import { button, hint, make, marked, share, styled, titled } from "./dom.js";
import { amount, baseName, count, counted, percent, place, unitTitle } from "./format.js";
import { group, keepFocus } from "./keys.js";
import { greatest, groupBy, most } from "./lists.js";
import { selection } from "./selection.js";
import { total } from "./sums.js";
import { lineValue, totalsOf } from "./totals.js";

// Lines shown around each that has figures. A longer stretch between them is folded.
const CONTEXT_LINES = 8;

// Each is [title, value of a line, format]. Columns that would be empty, or only repeat another,
// are left out.
function figuresFor(lines) {
  const { metric, narrowed } = selection;
  const of = totalsOf(metric).lines;
  const whole = total(metric);
  const own = (line) => lineValue(metric, line);
  const format = (value) => amount(value, metric);
  const callsMore = lines.some((line) => of.total[line.index] > own(line) * (1 + 1e-9));
  return [
    ["Share", own, (value) => percent(value, whole)],
    [unitTitle("Self", metric), ({ index }) => of.self[index], format],
    [unitTitle("Library", metric), ({ index }) => of.library[index], format],
    callsMore && [unitTitle("Total", metric), ({ index }) => of.total[index], format],
    metric === CPU && ["Waiting s", (line) => lineValue(WAIT, line), format],
    !narrowed && ["Calls", (line) => line.calls, count],
  ].filter((figure) => figure && lines.some((line) => figure[1](line) > 0));
}

// Rows for the lines from 1 to `last`, with the dull stretches folded.
function sourceRows(last, shown, drawLine, drawFold) {
  const rows = [];
  for (let number = 1; number <= last; ) {
    const folded = [];
    for (; number <= last && !shown.has(number); number++) folded.push(number);
    rows.push(folded.length > 2 ? drawFold(folded) : folded.map(drawLine));
    if (number <= last) rows.push(drawLine(number++));
  }
  return rows;
}

// `chosen` is the number of the line to mark, or null.
function listFile(fn, file, lines, chosen, id) {
  const source = sources.find((candidate) => candidate.file === file);
  const text = source?.lines;
  const figures = figuresFor(lines);
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const heat = (line) => (line ? totalsOf(selection.metric).lines.total[line.index] : 0);
  const hottest = most(lines, heat);
  const scroller = make(`div#${id}.scroll.${selection.metric.tone}`);
  const groupFolds = () => group(scroller, [...scroller.querySelectorAll("button")]);

  const drawLine = (number) => {
    const line = byNumber.get(number);
    const cell = ([, value, format]) =>
      make("td.number", line && value(line) > 0 && format(value(line)));
    const code = make("td.code", text?.[number - 1]);
    const row = make("tr", figures.map(cell), make("td.number.line-number", String(number)), code);
    return marked(number === chosen, styled({ "--heat": share(heat(line), hottest) }, row));
  };
  const drawFold = (folded) => {
    const unfold = () => {
      for (const number of folded) fold.before(drawLine(number));
      fold.remove();
      groupFolds();
    };
    const label = `⋯ ${counted(folded.length, "line")}`;
    const cell = make(
      "td",
      button(".link", label, () => keepFocus(unfold)),
    );
    cell.colSpan = figures.length + 2;
    const fold = make("tr.fold", cell);
    return fold;
  };

  const numbers = [...new Set([...byNumber.keys(), chosen])].filter(Boolean).sort((a, b) => a - b);
  const shown = new Set();
  for (const number of file === fn.file && fn.line ? [fn.line, ...numbers] : numbers) {
    for (let step = -CONTEXT_LINES; step <= CONTEXT_LINES; step++) shown.add(number + step);
  }
  const rows = text ? sourceRows(text.length, shown, drawLine, drawFold) : numbers.map(drawLine);
  const titles = [...figures.map(([title]) => title), "Line"];
  const head = make(
    "tr",
    titles.map((title) => make("th.number", title)),
    titled(file, make("th.code", baseName(file))),
  );
  scroller.append(make("table.listing", make("thead", head), make("tbody", rows)));
  return [
    source?.missing && make("p.caution", `Not shown: ${source.missing}`),
    source?.undeclared === 1 &&
      hint("This file is not UTF-8. Set SFPROF_SOURCE_ENCODING, as to GBK, and report again."),
    groupFolds(),
  ];
}

// The place to mark, as "file:line".
function placeToMark(lines) {
  if (selection.function && selection.line !== null) return selection.line;
  for (const metric of [selection.metric, WAIT]) {
    const value = ({ index }) => totalsOf(metric).lines.total[index];
    if (lines.some(value)) return place(greatest(lines, value));
  }
  return "";
}

function scrollToMark(element) {
  const row = element.querySelector("[aria-current]");
  const scroller = row?.closest(".scroll");
  if (row) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
}

export function listSource(fn) {
  const lines = profile.lines.filter((line) => line.function === fn.index);
  if (lines.length === 0) return fn.file && hint("No sample fell in its lines.");
  const [, name, number] = /^(.*):(\d+)$/s.exec(placeToMark(lines)) ?? [];
  const files = [...groupBy(lines, (line) => line.file)].map(([file, own], i) =>
    listFile(fn, file, own, baseName(file) === name ? Number(number) : null, `file-${i}`),
  );
  const element = make("div", files);
  queueMicrotask(() => scrollToMark(element));
  return element;
}
