// Which lines held memory at the peak.
import { profile } from "./data.js";
import { byId, fill, functionLink, showSection } from "./dom.js";
import { bytes, count, place } from "./format.js";
import { numberColumn, Table, textColumn } from "./table.js";

export function showMemory() {
  if (profile.allocations.length === 0) return;
  const columns = [
    textColumn(
      "Function",
      (row) => profile.functions[row.function].name,
      (row) => functionLink(row.function),
    ),
    textColumn("Line", place),
    numberColumn("At the peak", (row) => row.peak_bytes, bytes),
    numberColumn("Touched", (row) => row.touched_bytes, bytes),
    numberColumn("Allocated", (row) => row.allocated_bytes, bytes),
    numberColumn("Blocks", (row) => row.count, count),
  ];
  fill(byId("allocations"), new Table(columns, profile.allocations).element);
  showSection("memory");
}
