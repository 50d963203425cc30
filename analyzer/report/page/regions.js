// How evenly the work is spread in OpenMP regions.
import { functionColumn, leadsToLine, wholeNote } from "./choice.js";
import { functionOf, profile } from "./data.js";
import { hint, make } from "./dom.js";
import { percent, place } from "./format.js";
import { numberColumn, secondsColumn, table, wordColumn } from "./table.js";

function serialShare({ name, serial_seconds, parallel_seconds }) {
  const part = percent(serial_seconds, serial_seconds + parallel_seconds);
  return parallel_seconds > 0 && `${name} spent ${part} of its main thread outside regions. `;
}

export function regionsView() {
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
