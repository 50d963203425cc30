// Work on GPUs: kernels, copies and idle time.
import { functionColumn, reveal } from "./choice.js";
import { processes, profile } from "./data.js";
import { hint, make } from "./dom.js";
import { duration } from "./format.js";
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
} from "./table.js";

const MOST_DEVICES = 8;

function describeDevice({ name, process: index, kernels, copies, idle_seconds }, i) {
  const process = processes[index];
  const seconds = (row) => row.seconds;
  const launcher = (kernel) => profile.functions[kernel.function];
  const kernelColumns = [
    textColumn(
      "Kernel",
      (kernel) => kernel.name,
      (kernel) => nameCell(kernel.name),
    ),
    functionColumn("Launched by", launcher),
    numberColumn("Launches", (kernel) => kernel.launches),
    shareColumn("Share", seconds, sum(kernels, seconds), () => "cpu"),
    secondsColumn("Device s", seconds),
  ];
  const copyColumns = [
    textColumn("Copies", (copy) => copy.kind),
    bytesColumn("Bytes", "bytes"),
    secondsColumn("Device s", seconds),
  ];
  const choose = (kernel) => launcher(kernel) && reveal(launcher(kernel));
  return make(
    "div.device",
    make("h3", name, make("small", `${process.name} (${process.pid})`)),
    hint(
      `Kernels ${duration(sum(kernels, seconds))}, copies ${duration(sum(copies, seconds))}, `,
      `idle ${duration(idle_seconds)}`,
    ),
    make(
      "div.split",
      table(`device-kernels-${i}`, kernelColumns, kernels, { choose }),
      copies.length > 0 && table(`device-copies-${i}`, copyColumns, copies),
    ),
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
