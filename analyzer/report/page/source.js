// The hottest lines, and the chosen function's source with time on each line.
import { choose, greatest, groupBy, most, onChoice, profile, sources } from "./data.js";
import { button, byId, fill, make, share, showSection, titled } from "./dom.js";
import { baseName, count, counted, percent, place, seconds, shortName } from "./format.js";
import { shareColumn, Table, textColumn } from "./table.js";

// Lines shown around each that has figures. A longer stretch between them is folded.
const CONTEXT_LINES = 8;

const LINE_FIGURES = [
  ["CPU %", (line) => percent(line.seconds, profile.cpu_seconds), "seconds"],
  ["Self s", (line) => seconds(line.self_seconds), "self_seconds"],
  ["Library s", (line) => seconds(line.library_seconds), "library_seconds"],
  ["Total s", (line) => seconds(line.total_seconds), "total_seconds"],
  ["Waiting s", (line) => seconds(line.wait_seconds), "wait_seconds"],
  ["Calls", (line) => count(line.calls), "calls"],
];

// Leaves out the columns that would be empty, or only repeat another.
function figuresFor(lines) {
  const tells = (line, field) =>
    line[field] > (field === "total_seconds" ? line.seconds + 1e-6 : 0);
  return LINE_FIGURES.filter(([, , field]) => lines.some((line) => tells(line, field)));
}

// Rows for the lines from `first` to `last`, with the dull stretches folded.
function sourceRows(first, last, shown, drawLine, columns) {
  const rows = [];
  for (let number = first; number <= last; ) {
    const folded = [];
    for (; number <= last && !shown.has(number); number++) folded.push(number);
    if (folded.length > 2) {
      const unfold = () => {
        for (const hidden of folded) fold.before(drawLine(hidden));
        fold.remove();
      };
      const cell = make("td", button("button.link", `⋯ ${counted(folded.length, "line")}`, unfold));
      cell.colSpan = columns;
      const fold = make("tr.fold", cell);
      rows.push(fold);
    } else {
      rows.push(...folded.map(drawLine));
    }
    if (number <= last) rows.push(drawLine(number++));
  }
  return rows;
}

function listFile(fn, file, lines, chosen) {
  const source = sources.find((candidate) => candidate.file === file);
  const text = source?.lines;
  const figures = figuresFor(lines);
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const hottest = most(lines, (line) => line.total_seconds);

  const drawLine = (number) => {
    const line = byNumber.get(number);
    const row = make(
      "tr",
      figures.map(([, format, field]) => make("td.number", line?.[field] > 0 && format(line))),
      make("td.number.line-number", String(number)),
      make("td.code", text?.[number - 1]),
    );
    row.style.setProperty("--heat", share(line?.total_seconds ?? 0, hottest));
    if (line === chosen) row.setAttribute("aria-current", "true");
    return row;
  };

  const numbers = [...byNumber.keys()].sort((a, b) => a - b);
  const shown = new Set(numbers);
  for (const number of file === fn.file && fn.line ? [fn.line, ...numbers] : numbers) {
    for (let step = -CONTEXT_LINES; step <= CONTEXT_LINES; step++) shown.add(number + step);
  }
  const rows = text
    ? sourceRows(1, text.length, shown, drawLine, figures.length + 2)
    : numbers.map(drawLine);
  const titles = [...figures.map(([title]) => title), "Line"];
  const head = make(
    "tr",
    titles.map((title) => make("th.number", title)),
    titled(file, make("th.code", baseName(file))),
  );
  return [
    source?.missing && make("p.caution", `Not shown: ${source.missing}`),
    make("div.scroll", make("table.listing", make("thead", head), make("tbody", rows))),
  ];
}

function listFunction(index, line) {
  const fn = profile.functions[index];
  const lines = profile.lines.filter((candidate) => candidate.function === index);
  const field = fn.total_seconds > 0 ? "total_seconds" : "wait_seconds";
  const chosen = line ?? greatest(lines, (one) => one[field]);
  const files = [...groupBy(lines, (one) => one.file)];
  const why = fn.file ? "No sample fell in its lines." : "It has no line information.";
  fill(
    byId("listing"),
    make("h3", shortName(fn.name)),
    files.map(([file, own]) => listFile(fn, file, own, chosen)),
    files.length === 0 && make("p.hint", why),
  );
  const row = byId("listing").querySelector("[aria-current]");
  const scroller = row?.closest(".scroll");
  if (row) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
  return chosen;
}

export function showSource() {
  if (profile.lines.length === 0) return;
  const lineCell = (line) => {
    const { name } = profile.functions[line.function];
    return titled(
      `${line.file}\n${name}`,
      make("span", place(line), make("small", shortName(name))),
    );
  };
  const columns = [
    textColumn("Hot line", place, lineCell),
    shareColumn("CPU %", (line) => line.seconds, profile.cpu_seconds),
  ];
  const hot = profile.lines.filter((line) => line.seconds > 0);
  const table = new Table(columns, hot, (line) => choose(line.function, line));
  fill(byId("hot-lines"), hot.length > 0 ? table.element : make("p.hint", "No line was sampled."));
  onChoice((index, line) => table.select(listFunction(index, line)));
  showSection("source");
}
