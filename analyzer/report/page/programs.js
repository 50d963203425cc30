// Totals by program, and by the program or library whose code ran.
import { timeColumns, toneOf } from "./choice.js";
import { profile } from "./data.js";
import { hint, make } from "./dom.js";
import { greatestFirst, groupBy, sum } from "./lists.js";
import { select, selection } from "./selection.js";
import { sumThreadsBy, total, withUnrecorded } from "./sums.js";
import { metricColumn, numberColumn, shareColumn, table, textColumn } from "./table.js";
import { totalsOf } from "./totals.js";

const value = (row) => row.value;

function programTable() {
  const rows = sumThreadsBy(({ process }) => process.name).map(withUnrecorded);
  const columns = [
    textColumn("Program", (row) => row.key),
    numberColumn("Processes", (row) => new Set(row.threads.map(({ process }) => process)).size),
    ...timeColumns(rows),
  ];
  return table("programs", columns, greatestFirst(rows, value), {
    caption: hint("Each program, with the libraries that it called."),
    choose: (row) => select({ program: row.key }),
  });
}

// A row that is not code, and belongs to no program, stands for itself.
function moduleTable() {
  const { metric } = selection;
  const { self } = totalsOf(metric).functions;
  const present = profile.functions.filter(({ index }) => self[index] > 0);
  const rows = [...groupBy(present, (fn) => fn.module || fn.name)].map(([name, functions]) => ({
    name,
    value: sum(functions, ({ index }) => self[index]),
    tone: toneOf(functions[0]),
  }));
  const columns = [
    textColumn("Program or library", (row) => row.name),
    shareColumn("Share", value, total(metric), (row) => row.tone),
    metricColumn("Self", value, metric),
  ];
  return table("modules", columns, greatestFirst(rows, value), {
    caption: hint("By the file that holds the code."),
  });
}

export function programsView() {
  return make("div.split", programTable(), moduleTable());
}
