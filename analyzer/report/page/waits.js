// Where time was spent blocked, and why.
import { profile } from "./data.js";
import { byId, fill, functionLink, showSection } from "./dom.js";
import { place } from "./format.js";
import { secondsColumn, shareColumn, Table, textColumn } from "./table.js";

export function showWaits() {
  if (profile.waits.length === 0) return;
  const nameOf = (index) => profile.functions[index]?.name ?? "";
  const columns = [
    textColumn(
      "Function",
      (wait) => nameOf(wait.function),
      (wait) => functionLink(wait.function),
    ),
    textColumn("Line", place),
    textColumn("Blocked in", (wait) => nameOf(wait.call)),
    textColumn("Reason", (wait) => wait.kind),
    shareColumn("Waiting %", (wait) => wait.seconds, profile.wait_seconds, "wait"),
    secondsColumn("Waiting s", "seconds"),
  ];
  fill(byId("waits"), new Table(columns, profile.waits).element);
  showSection("waiting");
}
