// A workflow: its Flows on a timeline, a row for each family, and the stages of the chosen one.
import { groupBy, most, profile, sum } from "./data.js";
import { byId, fill, make, share, showSection, titled } from "./dom.js";
import { bytes, counted, range, seconds } from "./format.js";
import { numberColumn, secondsColumn, Table, textColumn } from "./table.js";

// Flows may come from builds days apart, so a longer pause than this, in seconds, is cut out.
const LONGEST_PAUSE = 5;

// Gives each Flow its start on the timeline, the places of the cuts, and the whole length.
function makeTimeline(flows) {
  const starts = new Map();
  const cuts = [];
  let removed = flows[0].start_seconds;
  let length = 0;
  for (const flow of flows) {
    const pause = flow.start_seconds - removed - length;
    if (pause > LONGEST_PAUSE) {
      removed += pause;
      cuts.push(length);
    }
    starts.set(flow, flow.start_seconds - removed);
    length = Math.max(length, starts.get(flow) + flow.wall_seconds);
  }
  return { starts, cuts, length };
}

// Puts Flows that overlap in time into different lanes.
function assignLanes(flows) {
  const ends = [];
  return flows.map((flow) => {
    const free = ends.findIndex((end) => end <= flow.start_seconds);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = flow.start_seconds + flow.wall_seconds;
    return lane;
  });
}

function outcome({ status }) {
  if (status === null) return "unfinished";
  return status === 0 ? "" : `failed with status ${status}`;
}

function positioned(element, at, length) {
  element.style.left = share(at, length);
  return element;
}

// About five marks at round times.
function axisMarks(length) {
  const unit = 10 ** Math.floor(Math.log10(length / 5));
  const step = unit * [1, 2, 5, 10].find((factor) => length / (unit * factor) <= 7);
  const marks = [];
  for (let i = 0; i * step < 0.93 * length; i++) {
    const label = make("span.tick", `${Number((i * step).toPrecision(3))} s`);
    marks.push(positioned(label, i * step, length));
  }
  return marks;
}

// `bars` is filled with each Flow's element.
function timelineColumn({ starts, cuts, length }, bars, select) {
  const cell = ({ flows }) => {
    const lanes = assignLanes(flows);
    const laneCount = most(lanes, (lane) => lane) + 1;
    const drawn = flows.map((flow, i) => {
      const bar = bars.get(flow) ?? make(outcome(flow) ? "span.flow.failed" : "span.flow");
      bar.style.width = share(flow.wall_seconds, length);
      bar.style.top = share(lanes[i], laneCount);
      bar.style.height = share(1, laneCount);
      bar.title = `${flow.target}: ${seconds(flow.wall_seconds)} s ${outcome(flow)}`;
      bar.onclick = (event) => {
        event.stopPropagation();
        select(flow);
      };
      bars.set(flow, bar);
      return positioned(bar, starts.get(flow), length);
    });
    const marks = cuts.map((at) => positioned(make("span.cut"), at, length));
    const track = make("div.track", drawn, marks);
    track.style.setProperty("--lanes", laneCount);
    return track;
  };
  const title = make("span.track", axisMarks(length));
  return { title, value: ({ flows }) => flows[0].start_seconds, cell, kind: "timeline" };
}

function stageTable(flow) {
  const nameCell = (stage) => [
    `${stage.piped ? "| " : ""}${stage.name}`,
    stage === flow.stages[flow.bottleneck] && make("mark", "holds the pipe up"),
  ];
  const waitCell = (value, { waits }) => {
    const reasons = Object.entries(waits).map(([kind, time]) => `${kind}: ${seconds(time)} s`);
    return titled(reasons.join("\n"), make("span", seconds(value)));
  };
  const columns = [
    textColumn("Stage", (stage) => stage.name, nameCell),
    secondsColumn("Wall s", "wall_seconds"),
    secondsColumn("CPU s", "cpu_seconds"),
    numberColumn("Waiting s", (stage) => stage.wait_seconds || null, waitCell),
    numberColumn("Memory", (stage) => stage.peak_bytes || null, bytes),
    numberColumn("Read", (stage) => stage.read_bytes || null, bytes),
    numberColumn("Written", (stage) => stage.written_bytes || null, bytes),
  ];
  return new Table(columns, flow.stages).element;
}

function memberTable({ flows }, select) {
  const nameCell = (flow) => [flow.target, outcome(flow) && make("mark", outcome(flow))];
  const columns = [
    textColumn("Flow", (flow) => flow.target, nameCell),
    secondsColumn("Wall s", "wall_seconds"),
    secondsColumn("CPU s", "cpu_seconds"),
  ];
  const longestFirst = [...flows].sort((a, b) => b.wall_seconds - a.wall_seconds);
  return new Table(columns, longestFirst, select);
}

function describeFlow(flow) {
  const family = profile.families[flow.family];
  const wall = family.wall_seconds;
  const which = flow === profile.flows[family.slowest] ? "The slowest" : "One";
  fill(
    byId("flow"),
    make("h3", flow.target, outcome(flow) && make("mark", outcome(flow))),
    make("pre", flow.command),
    wall.count > 1 &&
      make("p.hint", `${which} of ${counted(wall.count, "Flow")} that took ${range(wall)}`),
    flow.stages.length > 0 && stageTable(flow),
  );
}

function familyCell({ name, flows }) {
  const failed = flows.filter(outcome).length;
  return [
    titled(name, make("span", name)),
    flows.length > 1 && make("small", counted(flows.length, "Flow")),
    failed > 0 &&
      make("mark", flows.length > 1 ? `${failed} failed or unfinished` : outcome(flows[0])),
  ];
}

export function showWorkflow() {
  if (!profile.flows) return;
  const inOrder = [...profile.flows].sort((a, b) => a.start_seconds - b.start_seconds);
  const members = groupBy(inOrder, (flow) => flow.family);
  const families = profile.families.map((family, i) => ({ ...family, flows: members.get(i) }));
  const timeline = makeTimeline(inOrder);
  const bars = new Map();
  const select = (flow) => {
    const family = families[flow.family];
    table.select(family);
    family.table ??= memberTable(family, select);
    byId("family").hidden = family.flows.length === 1;
    if (!byId("family").contains(family.table.element)) fill(byId("family"), family.table.element);
    family.table.select(flow);
    for (const [other, bar] of bars) bar.classList.toggle("chosen", other === flow);
    describeFlow(flow);
  };
  const total = (field) => (family) => sum(family.flows, (flow) => flow[field]);
  const columns = [
    textColumn("Target", (family) => family.name, familyCell),
    secondsColumn("Wall s", total("wall_seconds")),
    secondsColumn("CPU s", total("cpu_seconds")),
    secondsColumn("Waiting s", total("wait_seconds")),
    timelineColumn(timeline, bars, select),
  ];
  const table = new Table(columns, families, (family) => select(profile.flows[family.slowest]));
  fill(byId("timeline"), table.element);
  if (timeline.cuts.length > 0) {
    byId("timeline-hint").append(" Dashed lines mark pauses that were cut out.");
  }
  showSection("flows");
  select(profile.flows[families[0].slowest]);
}
