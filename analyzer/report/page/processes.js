// The selected processes and threads.
import { functionColumn, timeColumns } from "./choice.js";
import { CPU, frames, profile, samples } from "./data.js";
import { hint, make, titled } from "./dom.js";
import { shortCommand } from "./format.js";
import { greatestFirst, heaviestKey, sum } from "./lists.js";
import { selectedSeconds, selectThreads } from "./selection.js";
import { sums, sumThreadsBy } from "./sums.js";
import {
  bytesColumn,
  numberColumn,
  secondsColumn,
  table,
  textColumn,
  wordColumn,
} from "./table.js";

// Queueing has no time axis, and is taken as even over the process's life.
function queued({ threads }) {
  const { process } = threads[0];
  const part = process.wall_seconds > 0 ? selectedSeconds(process) / process.wall_seconds : 1;
  return part * sum(threads, (thread) => thread.runnable_seconds);
}

function sharedColumns(rows) {
  const columns = timeColumns(rows, [["queued", "queued", queued]]);
  columns.splice(-1, 0, secondsColumn("Queued s", queued, "Time ready to run, but without a core"));
  return columns;
}

function rankColumn(processOf) {
  return profile.ranks.length > 0 && numberColumn("Rank", (row) => processOf(row).rank, String);
}

function commandCell({ key: { command, complete, pid, host } }) {
  const unfinished = !complete && make("mark", "unfinished");
  const title = `${command}\nProcess ${pid} on ${host}`;
  return titled(title, make("span", unfinished, shortCommand(command)));
}

function processTable() {
  const rows = sumThreadsBy((thread) => thread.process);
  const columns = [
    textColumn("Command", ({ key }) => shortCommand(key.command), commandCell),
    rankColumn((row) => row.key),
    numberColumn("Threads", ({ threads }) => sum(threads, (thread) => thread.threads)),
    bytesColumn("Memory", ({ key }) => key.peak_bytes, "The resident peak of its whole life"),
    secondsColumn("Wall s", ({ key }) => selectedSeconds(key)),
    ...sharedColumns(rows),
  ];
  const tids = ({ threads }) => threads.map(({ tid }) => tid);
  return table(
    "processes",
    columns,
    greatestFirst(rows, (row) => row.value),
    {
      caption: hint("Click a process or a thread to select it."),
      textOf: ({ key }) => `${key.command}\n${key.host}\n${key.pid}`,
      choose: (row) => selectThreads(tids(row), row.key),
    },
  );
}

function hottestFunction({ key: { first, end } }) {
  const own = Array.from({ length: end - first }, (_, i) => first + i);
  const frameOf = (i) => frames[samples.frame[i]];
  const isWork = (i) => samples.metric[i] === CPU.index && sums.values[i] > 0;
  const sampled = own.filter((i) => isWork(i) && !frameOf(i).unrecorded);
  const functionOf = (i) => frameOf(i).function;
  return heaviestKey(sampled, functionOf, (i) => sums.values[i]);
}

function threadTable() {
  const rows = sumThreadsBy((thread) => thread);
  const name = ({ key: { tid, threads } }) =>
    `${tid}${threads > 1 ? ` and ${threads - 1} more` : ""}`;
  const columns = [
    wordColumn("Thread", name),
    textColumn("Program", ({ key }) => key.process.name),
    rankColumn(({ key }) => key.process),
    functionColumn("Mostly in", hottestFunction),
    ...sharedColumns(rows),
  ];
  return table(
    "threads",
    columns,
    greatestFirst(rows, (row) => row.value),
    {
      choose: ({ key }) => selectThreads(key.tid, key.process),
    },
  );
}

export function processesView() {
  return make("div.stacked", processTable(), threadTable());
}
