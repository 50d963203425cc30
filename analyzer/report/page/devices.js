// Work on GPUs: kernels, copies and idle time.
import { functionColumn, leadsToLine } from "./choice.js";
import { functionOf, processes, profile } from "./data.js";
import { hint, make } from "./dom.js";
import { duration, place } from "./format.js";
import { sum } from "./lists.js";
import { nameCell } from "./names.js";
import { selection } from "./selection.js";
import { sums } from "./sums.js";
import {
  bytesColumn,
  numberColumn,
  secondsColumn,
  shareColumn,
  table,
  textColumn,
  wordColumn,
} from "./table.js";

const MOST_DEVICES = 8;

const seconds = (row) => row.seconds;

function workTable(id, rows, ownColumns) {
  const columns = [
    ...ownColumns,
    functionColumn("From", functionOf),
    wordColumn("Line", place),
    shareColumn("Share", seconds, sum(rows, seconds), () => "cpu"),
    secondsColumn("Device s", seconds),
  ];
  return rows.length > 0 && table(id, columns, rows, leadsToLine(functionOf));
}

function describeDevice({ name, process: index, kernels, copies, busy_seconds, idle_seconds }, i) {
  const process = processes[index];
  const use =
    idle_seconds !== null &&
    `: busy for ${duration(busy_seconds)}, idle for ${duration(idle_seconds)}`;
  return make(
    "div.device.stacked",
    make("h3", name, make("small", `${process.name} (${process.pid})`, use)),
    workTable(`device-kernels-${i}`, kernels, [
      textColumn(
        "Kernel",
        (kernel) => kernel.name,
        (kernel) => nameCell(kernel.name),
      ),
      numberColumn("Launches", (kernel) => kernel.launches),
    ]),
    workTable(`device-copies-${i}`, copies, [
      textColumn("Copies", (copy) => copy.kind),
      numberColumn("Count", (copy) => copy.count),
      bytesColumn("Bytes", "bytes"),
    ]),
  );
}

export function devicesView() {
  const selected = new Set(sums.processes);
  const used = profile.devices.filter((device) => selected.has(processes[device.process]));
  const divided = selection.byTime || selection.thread.length > 0;
  const left = used.length - MOST_DEVICES;
  return [
    divided && make("p.whole", "These figures are of whole processes, whatever is selected."),
    used.slice(0, MOST_DEVICES).map(describeDevice),
    used.length === 0 && hint("Nothing in this selection."),
    left > 0 && hint(`And ${left} more. Select a rank or a Flow to see them.`),
  ];
}
