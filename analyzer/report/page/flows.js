// The selected Flows, in families while there are several, and the stages of a single one.
import { timeColumns } from "./choice.js";
import { stages } from "./data.js";
import { hint, make, titled } from "./dom.js";
import { outcome } from "./flow_bars.js";
import { counted } from "./format.js";
import { greatest, greatestFirst, most, sum } from "./lists.js";
import { selectedSeconds, selectFlows, selection } from "./selection.js";
import { sums, sumThreadsBy, withUnrecorded } from "./sums.js";
import { bytesColumn, secondsColumn, table, textColumn, wordColumn } from "./table.js";

function sumFlowsBy(keyOf) {
  const rows = sumThreadsBy(({ process: { flow } }) => flow && keyOf(flow));
  for (const row of rows) {
    row.flows = [...new Set(row.threads.map(({ process }) => process.flow))];
    row.name = row.flows.length > 1 ? row.key.name : row.flows[0].target;
    row.wall = sum(row.flows, selectedSeconds);
    // The kernel's charge for a whole Flow cannot be divided in time.
    if (!selection.byTime) withUnrecorded(row);
  }
  return greatestFirst(rows, (row) => row.wall);
}

function flowCell({ name, flows }) {
  const failed = flows.filter(outcome).length;
  const failure = flows.length > 1 ? `${failed} failed or unfinished` : outcome(flows[0]);
  return make(
    "span.named",
    titled(name, make("span.own", name)),
    flows.length > 1 && make("small", counted(flows.length, "Flow")),
    flows.some((flow) => flow.critical) && make("span.tag", "critical"),
    failed > 0 && make("mark", failure),
  );
}

function flowTable() {
  const all = sums.flows;
  const oneFamily = all.every((flow) => flow.family === all[0].family);
  const rows = sumFlowsBy((flow) => (oneFamily ? flow : flow.family));
  const peak = ({ flows }) => most(flows, (flow) => flow.peak_bytes);
  const columns = [
    textColumn("Target", (row) => row.name, flowCell),
    bytesColumn("Memory", peak, "The resident peak of the whole Flow, or of the largest"),
    secondsColumn("Wall s", "wall"),
    ...timeColumns(rows),
  ];
  return table("flows", columns, rows, {
    caption: hint("Flows that differ only in parameters share a row. Click a row to select it."),
    textOf: ({ name, flows }) => [name, ...flows.map((flow) => flow.target)].join("\n"),
    choose: ({ name, flows }, event) =>
      selectFlows(flows.length > 1 ? "family" : "flow", name, event),
  });
}

function describeFlow(flow) {
  const nameCell = (stage) => [
    `${stage.piped ? "| " : ""}${stage.name}`,
    stage.bottleneck === 1 && make("mark", "holds the pipe up"),
  ];
  const columns = [
    textColumn("Stage", (stage) => stage.name, nameCell),
    secondsColumn("Wall s", "wall_seconds"),
    secondsColumn("CPU s", "cpu_seconds"),
    secondsColumn("Waiting s", "wait_seconds"),
    wordColumn("Mostly for", (stage) => stage.longest_wait),
    bytesColumn("Memory", "peak_bytes"),
    bytesColumn("Read", "read_bytes"),
    bytesColumn("Written", "written_bytes"),
  ];
  const own = stages.filter((stage) => stage.flow === flow.index);
  const divided = selection.byTime || selection.withinRuns;
  return make(
    "div#flow.panel",
    make("h3", flow.target, sums.flows.length > 1 && make("small", "the slowest selected")),
    make("pre", flow.command),
    divided && make("p.whole", "The stages' figures are of the whole Flow, whatever is selected."),
    own.length > 0 && table("stages", columns, own),
  );
}

export function flowsView() {
  const slowest = greatest(sums.flows, selectedSeconds);
  return [flowTable(), slowest && describeFlow(slowest)];
}
