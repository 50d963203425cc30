// The top of the page: what ran, its totals and the findings.
import { profile, sum } from "./data.js";
import { byId, facts, fill, functionLink, make, showSection, titled } from "./dom.js";
import { count, percent, range, seconds } from "./format.js";

// A smaller share of cut stacks is not worth a mention.
const NOTABLE_SHARE = 0.005;
// Nor is less queueing than this, against the CPU time.
const LONG_QUEUE = 0.1;
const NAMES_SHOWN = 8;

function cautions() {
  const { cpu_seconds, cut_seconds, paused_seconds } = profile;
  return [
    ...profile.warnings,
    paused_seconds > 0 && `moncontrol(0) left out ${seconds(paused_seconds)} s of CPU time`,
    cut_seconds > NOTABLE_SHARE * cpu_seconds &&
      `${percent(cut_seconds, cpu_seconds)} of the CPU time is in stacks that lack their outer callers`,
  ].filter(Boolean);
}

function waiting() {
  const time = `${seconds(profile.wait_seconds)} s`;
  if (!profile.waits_missing) return time;
  return profile.wait_seconds < 0.005 ? "not measured" : `at least ${time}`;
}

function findingCard(finding) {
  const subjectLink = finding.function !== null && functionLink(finding.function);
  const text = make("p", finding.message, finding.command && [" ", make("code", finding.command)]);
  return make("article", make("h3", finding.kind, subjectLink), text);
}

function planAdvice() {
  const { best_plan, serial_plan, unrecorded_flows, scons } = profile;
  if (!best_plan) return ["No plan fits the memory; see ", make("code", "sfprof plan"), ". "];
  const cut = profile.flows.filter((flow) => flow.cut_by_jobs).map((flow) => flow.target);
  return [
    "Best plan: ",
    make("code", best_plan.command),
    ` takes about ${seconds(best_plan.seconds)} s,`,
    ` against ${seconds(serial_plan.seconds)} s for plain scons. `,
    unrecorded_flows > 0 && `These times leave out Flows with no recording: ${unrecorded_flows}. `,
    cut.length > 0 &&
      Math.max(best_plan.jobs, scons.jobs) > 1 &&
      `Another -j may change the data of Flows with split=: ${shortList(cut, ", ")}. `,
  ];
}

function shortList(names, separator) {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(separator) + (rest > 0 ? ` and ${rest} more` : "");
}

function workflowFacts() {
  const { busy_share, machine, scons, critical_path } = profile;
  return [
    ["Elapsed", `${seconds(profile.elapsed_seconds)} s`],
    critical_path && ["Critical path", `${seconds(profile.critical_seconds)} s`],
    busy_share !== null && ["Cores busy", `${percent(busy_share, 1)} of ${machine.cores}`],
    scons && ["SCons itself", `${seconds(scons.own_seconds)} s`],
  ];
}

function showOutlook() {
  const tune = [make("code", "scons tune=1"), " tries threads and compiler flags, and times them."];
  fill(
    byId("outlook"),
    make("p", `Critical path: ${shortList(profile.critical_path, " > ")}`),
    make("p", profile.serial_plan && planAdvice(), tune),
  );
}

export function showSummary() {
  const { runs, ranks, findings } = profile;
  const repeated = runs > 1 && (profile.families ?? []).length <= 1;
  const queued = sum(profile.processes, (process) => process.runnable_seconds);
  const { title } = profile;
  document.title = `${title} – sfprof`;
  titled(title, fill(byId("subject"), title));
  fill(
    byId("totals"),
    facts([
      ...(profile.flows ? workflowFacts() : []),
      [runs > 1 ? "Wall time, summed" : "Wall time", `${seconds(profile.wall_seconds)} s`],
      ["CPU time", `${seconds(profile.cpu_seconds)} s`],
      ["Waiting", waiting()],
      queued > LONG_QUEUE * profile.cpu_seconds && ["Queued for a core", `${seconds(queued)} s`],
      ["Runs", count(runs)],
      ["Processes", count(profile.processes.length)],
      ranks.length > 0 && ["MPI ranks", count(ranks.length)],
      ["Samples", count(profile.samples)],
      profile.lost_samples > 0 && ["Lost samples", count(profile.lost_samples)],
      repeated && ["CPU time of a run", range(profile.cpu_over_runs)],
    ]),
  );
  fill(
    byId("warnings"),
    cautions().map((text) => make("li", text)),
  );
  if (profile.critical_path) showOutlook();
  if (findings.length === 0) return;
  fill(byId("finding-list"), findings.map(findingCard));
  showSection("findings");
}
