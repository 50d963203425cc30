// How the time is spread over ranks, OpenMP regions, processes and threads.
import { most, profile, sum } from "./data.js";
import { byId, fill, functionLink, make, share, showSection, titled } from "./dom.js";
import { bytes, percent, place, seconds, shortCommand } from "./format.js";
import { numberColumn, secondsColumn, Table, textColumn } from "./table.js";

// Bars of several parts on one scale. A part is [label, tone, value of a row].
function barColumn(rows, parts) {
  const length = (row) => sum(parts, ([, , value]) => value(row));
  const longest = most(rows, length);
  const cell = (row) =>
    parts.map(([label, tone, value]) => {
      const part = make(`span.part.${tone}`);
      part.style.width = share(value(row), longest);
      return titled(`${label}: ${seconds(value(row))} s`, part);
    });
  const legend = parts.map(([label, tone]) => make(`span.key.${tone}`, label));
  return { title: legend, value: length, cell, kind: "bars" };
}

function rankTable() {
  const columns = [
    numberColumn("Rank", (rank) => rank.rank, String),
    textColumn("Host", (rank) => rank.host),
    secondsColumn("Wall s", "wall_seconds"),
    secondsColumn("Work s", "work_seconds", "CPU time outside MPI calls"),
    secondsColumn("In MPI s", "mpi_seconds", "CPU and blocked time inside MPI calls"),
    secondsColumn(
      "For others s",
      "mpi_wait_seconds",
      "The part of that spent on waiting for ranks",
    ),
    barColumn(profile.ranks, [
      ["work", "cpu", (rank) => rank.work_seconds],
      ["in MPI", "spin", (rank) => rank.mpi_seconds],
    ]),
  ];
  return new Table(columns, profile.ranks).element;
}

function regionTable() {
  const columns = [
    textColumn(
      "Opened by",
      (region) => profile.functions[region.function].name,
      (region) => functionLink(region.function),
    ),
    textColumn("Line", place),
    numberColumn("Threads", (region) => region.threads),
    secondsColumn("Total s", "seconds"),
    secondsColumn("Mean thread s", "mean_seconds"),
    secondsColumn("Busiest thread s", "longest_seconds"),
    numberColumn(
      "Imbalance",
      (region) => region.imbalance,
      (value) => percent(value, 1),
    ),
  ];
  return new Table(columns, profile.regions).element;
}

function serialShare({ name, serial_seconds, parallel_seconds }) {
  const part = percent(serial_seconds, serial_seconds + parallel_seconds);
  return parallel_seconds > 0 && `${name} spent ${part} of its main thread outside regions. `;
}

// The columns that processes and threads share.
function timeColumns(rows, spinning) {
  return [
    secondsColumn("CPU s", "cpu_seconds"),
    secondsColumn("Waiting s", "wait_seconds", "Time blocked"),
    secondsColumn("Queued s", "runnable_seconds", "Time ready to run, but without a core"),
    barColumn(rows, [
      ["work", "cpu", (row) => Math.max(row.cpu_seconds - spinning(row), 0)],
      ...(rows.some(spinning) ? [["spinning", "spin", spinning]] : []),
      ["waiting", "wait", (row) => row.wait_seconds],
      ["queued", "queued", (row) => row.runnable_seconds],
    ]),
  ];
}

function describeProcess(process) {
  const threads = process.thread_list;
  const columns = [
    textColumn("Thread", ({ tid, threads: n }) => (n > 1 ? `${tid} and ${n - 1} more` : `${tid}`)),
    textColumn(
      "Mostly in",
      (thread) => profile.functions[thread.hottest]?.name ?? "",
      (thread) => thread.hottest !== null && functionLink(thread.hottest),
    ),
    ...timeColumns(threads, (thread) => thread.openmp_wait_seconds),
  ];
  const { pid, host, run, complete } = process;
  fill(
    byId("process"),
    make("pre", process.command),
    make(
      "p.hint",
      `Process ${pid} on ${host}, in run ${run}${complete ? "" : ": running or killed"}`,
    ),
    threads.length > 0 && new Table(columns, threads).element,
  );
}

function showProcesses() {
  const processes = [...profile.processes].sort((a, b) => b.cpu_seconds - a.cpu_seconds);
  const commandCell = ({ command, complete }) =>
    titled(command, make("span", !complete && make("mark", "unfinished"), shortCommand(command)));
  const columns = [
    textColumn("Command", (process) => shortCommand(process.command), commandCell),
    profile.runs > 1 && numberColumn("Run", (process) => process.run, String),
    profile.ranks.length > 0 && numberColumn("Rank", (process) => process.rank, String),
    numberColumn("Threads", (process) => process.threads),
    numberColumn("Memory", (process) => process.peak_bytes || null, bytes),
    secondsColumn("Wall s", "wall_seconds"),
    ...timeColumns(processes, (process) => sum(process.thread_list, (t) => t.openmp_wait_seconds)),
  ];
  const select = (process) => {
    table.select(process);
    describeProcess(process);
  };
  const table = new Table(columns, processes, select);
  table.filterBy(byId("process-filter"), (p) => `${p.command}\n${p.host}\n${p.pid}`);
  fill(byId("process-table"), table.element);
  showSection("processes");
  select(processes[0]);
}

export function showParallel() {
  if (profile.ranks.length > 0) {
    fill(byId("rank-table"), rankTable());
    showSection("ranks");
  }
  if (profile.regions.length > 0) {
    fill(byId("region-table"), regionTable());
    fill(byId("serial"), profile.programs.map(serialShare));
    showSection("regions");
  }
  showProcesses();
}
