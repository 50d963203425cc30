// The top of the page: what ran, its totals and the findings.
import { profile, sum } from "./data.js";
import { byId, facts, fill, functionLink, make, showSection, titled } from "./dom.js";
import { count, percent, range, seconds } from "./format.js";

// A smaller share of cut stacks is not worth a mention.
const NOTABLE_SHARE = 0.005;
// Nor is less queueing than this, against the CPU time.
const LONG_QUEUE = 0.1;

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
  return make("article", make("h3", finding.kind, subjectLink), make("p", finding.message));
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
  if (findings.length === 0) return;
  fill(byId("finding-list"), findings.map(findingCard));
  showSection("findings");
}
