// MPI: how evenly the ranks work, the groups of those that are alike, and their calls.
import { functionColumn, leadsToLine, wholeNote } from "./choice.js";
import { functionOf, profile } from "./data.js";
import { hint, make } from "./dom.js";
import { place, shortList } from "./format.js";
import { select, selection } from "./selection.js";
import { sumThreadsBy } from "./sums.js";
import {
  barColumn,
  bytesColumn,
  numberColumn,
  secondsColumn,
  table,
  textColumn,
  wordColumn,
  wrappedColumn,
} from "./table.js";

function rankTable() {
  const rows = sumThreadsBy(({ process }) => process.rank).sort((a, b) => a.key - b.key);
  const work = (row) => Math.max(row.cpu - row.mpiCpu, 0);
  // OpenMP's spinning is in that figure, but is not drawn as work.
  const spin = (row) => row.spin - row.mpiSpin;
  const columns = [
    numberColumn("Rank", (row) => row.key, String),
    textColumn("Host", (row) => row.threads[0].process.host),
    secondsColumn("Work s", work, "CPU time outside MPI calls"),
    secondsColumn("In MPI s", "mpi", "CPU and blocked time inside MPI calls"),
    secondsColumn("For others s", "forRanks", "The part of that spent on waiting for ranks"),
    barColumn(rows, [
      ["work", "cpu", (row) => Math.max(work(row) - spin(row), 0)],
      ["other MPI", "queued", (row) => Math.max(row.mpi - row.forRanks, 0)],
      ["waiting for threads", "wait", spin],
      ["waiting for ranks", "spin", (row) => row.forRanks],
    ]),
  ];
  return table("ranks", columns, rows, {
    caption: hint(
      "Sort by work to find the rank that the others wait for. Click one to select it.",
    ),
    choose: (row) => select({ rank: row.key }),
  });
}

function groupTable() {
  const mean = (field) => (group) => group[field].mean;
  const ranksCell = ({ ranks, outliers }) => [outliers && make("mark", "outliers"), ranks];
  const columns = [
    textColumn("Ranks", (group) => group.ranks, ranksCell),
    numberColumn("Count", (group) => group.count),
    secondsColumn("Mean work s", mean("work_seconds")),
    secondsColumn("Mean in MPI s", mean("mpi_seconds")),
    functionColumn("Differs most in", functionOf),
    secondsColumn("By s", "excess_seconds", "For each rank, above the largest group"),
  ];
  return table("rank-groups", columns, profile.rank_groups, {
    caption: hint("Ranks that spend their time alike. Click a group to select it."),
    choose: (group) => select({ rank: group.ranks }),
    isCurrent: (group) => group.ranks === selection.rank,
  });
}

function callTable() {
  const awaited = ({ peers }) => (peers ?? []).filter(({ seconds }) => seconds > 0);
  const peersOf = (call) => shortList(awaited(call).map(({ rank }) => rank));
  const columns = [
    wordColumn("Call", (call) => call.call),
    functionColumn("From", functionOf),
    wordColumn("Line", place),
    numberColumn("Calls", (call) => call.calls),
    secondsColumn("Wall s", "seconds", "By the clock, summed over ranks"),
    bytesColumn("Sent", "sent_bytes"),
    bytesColumn("Received", "received_bytes"),
    numberColumn(
      "Longest on",
      (call) => call.most?.rank ?? null,
      String,
      "The rank that spent most time in it",
    ),
    numberColumn(
      "Late rank",
      (call) => call.waits_for?.rank ?? null,
      String,
      "The peer that it mostly waited for",
    ),
    wrappedColumn("Waited for ranks", peersOf),
  ];
  return table("mpi-calls", columns, profile.mpi_calls, {
    caption: hint("Calls by line."),
    ...leadsToLine(functionOf),
  });
}

export function mpiView() {
  const counted = [
    profile.rank_groups.length > 1 && groupTable(),
    profile.mpi_calls.length > 0 && callTable(),
  ];
  const note = counted.some(Boolean) && wholeNote("The figures below are of the whole recording");
  return make("div.stacked", rankTable(), note, counted);
}
