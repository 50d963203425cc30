// The top of the page, which is of the whole recording: its totals, what to run, and the findings.
import { reveal } from "./choice.js";
import { criticalPath, families, flows, processes, profile, scons, threads } from "./data.js";
import { button, byId, facts, fill, hint, make, meters, titled } from "./dom.js";
import { outcome } from "./flow_bars.js";
import {
  baseName,
  bytes,
  count,
  counted,
  duration,
  percent,
  range,
  shortList,
  times,
} from "./format.js";
import { group, keepFocus } from "./keys.js";
import { greatestFirst, sum } from "./lists.js";
import { fittedName } from "./names.js";
import { ANY_FLOW, select, selectFlows } from "./selection.js";

// A smaller share of cut stacks is not worth a mention.
const NOTABLE_SHARE = 0.005;
// Nor is less queueing than this, against the CPU time.
const LONG_QUEUE = 0.1;
const FINDINGS_SHOWN = 3;
const STEPS_SHOWN = 3;

function cautions() {
  const { cpu_seconds, cut_seconds, paused_seconds } = profile;
  return [
    ...profile.warnings,
    paused_seconds > 0 && `moncontrol(0) left out ${duration(paused_seconds)} of CPU time`,
    cut_seconds > NOTABLE_SHARE * cpu_seconds &&
      `${percent(cut_seconds, cpu_seconds)} of the CPU time is in stacks that lack their outer callers`,
  ].filter(Boolean);
}

function waiting() {
  const time = duration(profile.wait_seconds);
  if (!profile.waits_missing) return time;
  return profile.wait_seconds < 0.005 ? "not measured" : `at least ${time}`;
}

function totals() {
  const { busy_share, machine, cpu_seconds, peak_bytes } = profile;
  const queued = sum(threads, (thread) => thread.runnable_seconds);
  return facts([
    ["Elapsed", duration(profile.elapsed_seconds)],
    ["CPU time", duration(cpu_seconds)],
    typeof busy_share === "number" && ["Cores busy", percent(busy_share, 1), `of ${machine.cores}`],
    ["Waiting", waiting()],
    queued > LONG_QUEUE * cpu_seconds && ["Queued for a core", duration(queued)],
    scons.jobs > 0 && ["SCons itself", duration(scons.seconds)],
    peak_bytes > 0 && ["Peak memory", bytes(peak_bytes)],
  ]);
}

function circumstances() {
  const { runs, ranks, samples, lost_samples, machine } = profile;
  return [
    flows.length <= 1 && runs > 1 && counted(runs, "run"),
    runs > 1 && families.length <= 1 && `CPU time of a run ${range(profile.cpu_over_runs)}`,
    counted(processes.length, "process", "processes"),
    ranks.length > 0 && counted(ranks.length, "MPI rank"),
    counted(samples, "sample") + (lost_samples > 0 ? `, and ${count(lost_samples)} lost` : ""),
    scons.jobs > 0 && `scons -j${scons.jobs}`,
    machine?.cpu,
  ].filter(Boolean);
}

function card(id, title, headline, ...body) {
  return make(`div#${id}.card`, make("div.toolbar", make("h2", title), headline), body);
}

function criticalCard() {
  const label = ({ target, flow }) =>
    titled(
      target,
      flow === null
        ? make("span.label", target)
        : button(".label.link", target, (event) => selectFlows("flow", target, event)),
    );
  const longest = greatestFirst(criticalPath, (step) => step.seconds).slice(0, STEPS_SHOWN);
  const rows = longest
    .sort((a, b) => a.index - b.index)
    .map((s) => [label(s), s.seconds, "critical"]);
  const all = button(".link", `Select all ${counted(criticalPath.length, "step")}`, () =>
    select({ ...ANY_FLOW, path: "critical" }),
  );
  return card(
    "critical",
    "Critical path",
    make("b", duration(profile.critical_seconds)),
    meters(rows, duration),
    hint(
      "Its longest steps, as if each ran alone. More jobs cannot shorten it. ",
      flows.some((flow) => flow.critical) && all,
    ),
  );
}

function comparison(before, after) {
  const label = (text) => make("span.label", text);
  const rows = [
    [label(before[0]), before[1], "queued"],
    [label("predicted"), after, "gain"],
  ];
  return meters(rows, duration);
}

function gain(before, after) {
  return after > 0 && after < before && make("b.gain", `${times(before / after)} as fast`);
}

function planCard() {
  const { best_plan: best, serial_plan: plain, unrecorded_flows: unrecorded } = profile;
  if (!best) {
    return card(
      "plan",
      "Plan",
      null,
      hint("None fits the memory; see ", make("code", "sfprof plan")),
    );
  }
  const failed = flows.filter(outcome).length;
  const cut = flows.filter((flow) => flow.cut_by_jobs).map((flow) => flow.target);
  return card(
    "plan",
    "Plan",
    gain(plain.seconds, best.seconds),
    make("code.command", best.command),
    comparison(["plain scons", plain.seconds], best.seconds),
    unrecorded > 0 &&
      hint(`These times leave out ${counted(unrecorded, "Flow")} with no recording.`),
    failed > 0 &&
      hint(`These times are too short, as ${counted(failed, "Flow")} failed or did not finish.`),
    cut.length > 0 &&
      Math.max(best.jobs, scons.jobs) > 1 &&
      hint(`Another -j may change the data of Flows with split=: ${shortList(cut)}.`),
  );
}

function tuningCard() {
  if (!profile.tuning) {
    const advice = hint(
      "This tries threads and compiler flags, times them, and checks every output.",
    );
    return card("tuned", "Tuning", null, make("code.command", "scons tune=1"), advice);
  }
  const { before_seconds, after_seconds, command, choices, rejected, complete } = profile.tuning;
  const gains = choices.map(({ program, speedup }) => `${program} ${times(speedup)}`);
  const showTrials = () => {
    select({ view: "tuning" });
    byId("views").scrollIntoView({ block: "nearest" });
  };
  const trials = choices.length + rejected.length;
  return card(
    "tuned",
    "Tuning",
    gain(before_seconds, after_seconds),
    make("code.command", command),
    comparison(["before tuning", before_seconds], after_seconds),
    hint(
      gains.length > 0 ? `${shortList(gains)}. ` : "No program was made faster. ",
      complete === false && "The budget ended the search. ",
      trials > 0 && button(".link", counted(trials, "trial"), showTrials),
    ),
  );
}

// The line of its function that a finding's message names, if any.
function lineNamed({ message, function: index }) {
  const { file } = profile.functions[index];
  const after = file && message.split(`${baseName(file)}:`)[1];
  return after && /^\d/.test(after) && { file, line: Number.parseInt(after, 10) };
}

function findingCard(finding) {
  const fn = profile.functions[finding.function];
  const link = fn && button(".link", fittedName(fn.name), () => reveal(fn, lineNamed(finding)));
  return make(
    "article.card",
    make("div.toolbar", make("h3", finding.kind), link && titled(fn.name, link)),
    make("p", finding.message),
    finding.command && make("code", finding.command),
  );
}

function showFindings(showsAll) {
  const { findings } = profile;
  const toggle = () => keepFocus(() => showFindings(!showsAll));
  const more = showsAll ? "Show fewer" : `Show all ${findings.length}`;
  const section = fill(
    byId("findings"),
    make(
      "div.toolbar",
      make("h2", "Findings"),
      findings.length > FINDINGS_SHOWN && button(".link.unprinted", more, toggle),
    ),
    make(showsAll ? "div.cards" : "div.cards.few", findings.map(findingCard)),
  );
  const shown = showsAll
    ? "button"
    : `:scope > .toolbar button, :nth-child(-n+${FINDINGS_SHOWN} of article) button`;
  group(section, [...section.querySelectorAll(shown)]);
}

export function showAnswer() {
  document.title = `${profile.title} – sfprof`;
  titled(profile.title, fill(byId("subject"), profile.title));
  fill(byId("circumstances"), ["The whole recording", ...circumstances()].join(" · "));
  fill(byId("totals"), totals());
  fill(
    byId("warnings"),
    cautions().map((text) => make("li", text)),
  );
  const outlook = fill(
    byId("outlook"),
    criticalPath.length > 0 && criticalCard(),
    profile.serial_plan && planCard(),
    (profile.serial_plan || profile.tuning) && tuningCard(),
  );
  group(outlook, [...outlook.querySelectorAll("button")]);
  if (profile.findings.length > 0) showFindings(false);
}
