// How evenly the work is spread over MPI ranks and in OpenMP regions.
import { functionColumn, leadsToLine, wholeNote } from "./choice.js";
import { profile } from "./data.js";
import { hint, make } from "./dom.js";
import { percent, place } from "./format.js";
import { select } from "./selection.js";
import { sumThreadsBy } from "./sums.js";
import { barColumn, numberColumn, secondsColumn, table, textColumn, wordColumn } from "./table.js";

export function ranksView() {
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

function serialShare({ name, serial_seconds, parallel_seconds }) {
  const part = percent(serial_seconds, serial_seconds + parallel_seconds);
  return parallel_seconds > 0 && `${name} spent ${part} of its main thread outside regions. `;
}

export function regionsView() {
  const functionOf = (region) => profile.functions[region.function];
  const columns = [
    functionColumn("Opened by", functionOf),
    wordColumn("Line", place),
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
  const caption = hint(
    "Seconds of work, without waiting. ",
    "Imbalance is the share of a region's time that an even spread would save.",
  );
  return [
    wholeNote(),
    table("regions", columns, profile.regions, { caption, ...leadsToLine(functionOf) }),
    make("p#serial.hint", profile.programs.map(serialShare)),
  ];
}
