// The page of a comparison. Its data is the JSON of `sfprof diff`, with the two sides' names.
import { byId, fill, hint, make, meters, share, styled } from "./dom.js";
import { baseName, bytes, counted, duration, seconds } from "./format.js";
import { most } from "./lists.js";
import { nameCell } from "./names.js";
import { numberColumn, table, textColumn } from "./table.js";
import { unpack } from "./unpack.js";

const diff = await unpack();

const growth = (change) => change.after_seconds - change.before_seconds;

function toneOf(change) {
  if (!change.significant) return "queued";
  return growth(change) < 0 ? "gain" : "loss";
}

function signed(value) {
  return `${value < 0 ? "−" : "+"}${seconds(Math.abs(value))}`;
}

function card(title, headline, before, after, format, tone, remark) {
  const rows = [
    [make("span.label", "before"), before, "queued"],
    [make("span.label", "after"), after, tone],
  ];
  return make(
    "div.card",
    make("div.toolbar", make("h2", title), headline),
    meters(rows, format),
    hint(remark),
  );
}

function timeCard(title, change) {
  const { before_seconds, after_seconds, margin_seconds, verdict } = change;
  const remark = `${signed(growth(change))} s, with a margin of ${duration(margin_seconds)}`;
  const headline = make(`b.${toneOf(change)}`, verdict);
  return card(title, headline, before_seconds, after_seconds, duration, toneOf(change), remark);
}

// The change as a bar from the middle, over a band as wide as its margin.
function changeColumn(rows) {
  const reach = 2 * most(rows, (row) => Math.max(Math.abs(growth(row)), row.margin_seconds));
  const span = (tag, from, length) =>
    styled({ left: share(reach / 2 + from, reach), width: share(length, reach) }, make(tag));
  const cell = (row) =>
    make(
      "span.change",
      span("span.margin", -row.margin_seconds, 2 * row.margin_seconds),
      span(`span.part.${toneOf(row)}`, Math.min(growth(row), 0), Math.abs(growth(row))),
    );
  return { title: "The change, over its margin", value: growth, cell, kind: "bars" };
}

function changeTable(id, title, rows, nameColumn) {
  const verdictCell = (row) => make(`span.verdict.${toneOf(row)}`, row.verdict);
  const columns = [
    nameColumn,
    numberColumn("Before s", (row) => row.before_seconds, seconds),
    numberColumn("After s", (row) => row.after_seconds, seconds),
    numberColumn("Change s", growth, signed),
    numberColumn("Margin s", (row) => row.margin_seconds, seconds),
    { title: "Verdict", value: (row) => row.verdict, cell: verdictCell, kind: "word" },
    changeColumn(rows),
  ];
  const options = { caption: make("h2", title), textOf: nameColumn.value };
  return rows.length > 0 && make("section", table(id, columns, rows, options));
}

function functionCell({ name, module, file }) {
  return nameCell(name, [module, file && baseName(file)].filter(Boolean).join(", "));
}

const { before, after, before_runs, after_runs, memory, flows, functions } = diff;
const title = `${before} → ${after}`;
document.title = `${title} – sfprof`;
fill(byId("subject"), title);
fill(
  byId("circumstances"),
  `${counted(before_runs, "run")} before, ${counted(after_runs, "run")} after. Times are for one run. `,
  "A change counts when it is larger than the margin of noise.",
);
fill(
  byId("outlook"),
  flows.length > 1 ? timeCard("Elapsed time", diff.elapsed) : timeCard("Wall time", diff.wall),
  timeCard("CPU time", diff.total),
  card("Peak memory", null, memory.before_bytes, memory.after_bytes, bytes, "memory", ""),
);
fill(
  byId("warnings"),
  diff.notes.map((note) => make("li", note)),
);
fill(
  byId("changes"),
  changeTable(
    "flows",
    "Flows, by wall time",
    flows,
    textColumn("Target", (row) => row.target),
  ),
  changeTable(
    "functions",
    "Functions, by their own time",
    functions,
    textColumn("Function", (row) => row.name, functionCell),
  ),
);
document.body.classList.remove("loading");
