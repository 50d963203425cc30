// Where time was spent blocked, and why. It follows analyzer/assemble/waits.c.
import { functionColumn, leadsToLine } from "./choice.js";
import { frames, functionOf, profile, WAIT } from "./data.js";
import { hint } from "./dom.js";
import { place } from "./format.js";
import { entry, greatestFirst, groupBy } from "./lists.js";
import { sums, total } from "./sums.js";
import { secondsColumn, shareColumn, table, wordColumn } from "./table.js";

const REASON_HELP = "Every reason for which it blocked there, in the whole recording";

const keyOf = (wait) => `${wait.function} ${wait.file} ${wait.line} ${wait.call}`;
const recordedWaits = groupBy(profile.waits, keyOf);

function siteOf(frame) {
  const { function: fn, line } = frame.user ?? frame;
  const call = frame.call ?? frame.function;
  const where = { file: line?.file ?? null, line: line?.line ?? null };
  return { function: fn.index, ...where, call: call === fn ? null : call.index, seconds: 0 };
}

export function waitsView() {
  const sites = new Map();
  for (const [index, seconds] of sums.self[WAIT.index].entries()) {
    if (seconds === 0) continue;
    const site = siteOf(frames[index]);
    entry(sites, keyOf(site), () => site).seconds += seconds;
  }
  const reasons = (wait) => (recordedWaits.get(keyOf(wait)) ?? []).map(({ kind }) => kind);
  const seconds = (wait) => wait.seconds;
  const columns = [
    functionColumn("Function", functionOf),
    wordColumn("Line", place),
    functionColumn("Blocked in", (wait) => profile.functions[wait.call]),
    wordColumn("Reason", (wait) => reasons(wait).join(", "), REASON_HELP),
    shareColumn("Share", seconds, total(WAIT), () => "wait"),
    secondsColumn("Waiting s", seconds),
  ];
  return table("waits", columns, greatestFirst([...sites.values()], seconds), {
    caption: hint("Time blocked, which uses no CPU."),
    ...leadsToLine(functionOf),
  });
}
