// What `scons tune=1` chose and rejected.
import { wholeNote } from "./choice.js";
import { profile } from "./data.js";
import { hint, make } from "./dom.js";
import { shortList, times } from "./format.js";
import { numberColumn, table, wordColumn, wrappedColumn } from "./table.js";

const REASONS = {
  output: "changed the output",
  noise: "within noise",
  slower: "slower",
  failed: "failed",
};

function columnsWith(last) {
  const change = (value) => (value === 0 ? "identical" : value.toExponential(1));
  return [
    wordColumn("Program", (row) => row.program),
    wrappedColumn("Setting", (row) => row.setting),
    numberColumn("Speed-up", (row) => row.speedup, times),
    numberColumn("Output", (row) => row.largest_change, change, "The largest change"),
    ...last,
  ];
}

export function tuningView() {
  const { choices, rejected } = profile.tuning;
  const chosen = columnsWith([
    wordColumn("Range", (row) => `${times(row.speedup_min)} to ${times(row.speedup_max)}`),
    wrappedColumn("For", (row) => shortList(row.flows)),
  ]);
  const refused = columnsWith([wordColumn("Why not", (row) => REASONS[row.reason])]);
  return make(
    "div.stacked",
    wholeNote("These are the trials of the last scons tune=1"),
    choices.length > 0 && table("choices", chosen, choices, { caption: hint("Chosen.") }),
    rejected.length > 0 &&
      table("rejected", refused, rejected, {
        caption: hint("Rejected. Each speed-up is over the best setting until then."),
      }),
  );
}
