// The bar that shows the selection, and changes it.
import { CPU, flows, metrics, profile, threads, WAIT } from "./data.js";
import { byId, fill, make } from "./dom.js";
import { percent, quantity, shortList } from "./format.js";
import { openPicker } from "./picker.js";
import { ANY_FLOW, EVERYTHING, parseRanks, select, selection } from "./selection.js";
import { sums, total } from "./sums.js";

// The fields of the bar: whether the recording has a use for each, what it holds, and what clears it.
const FIELDS = {
  flows: {
    offered: flows.length > 1,
    values: () => [
      ...selection.path.map(() => "critical path"),
      ...selection.family,
      ...selection.flow,
    ],
    cleared: ANY_FLOW,
    picker: "Flows",
  },
  programs: {
    offered: profile.programs.length > 1,
    values: () => selection.program,
    cleared: { program: null },
    picker: "Programs",
  },
  ranks: {
    offered: profile.ranks.length > 1,
    values: () => (selection.rank ? [selection.rank] : []),
    cleared: { rank: null },
  },
  threads: {
    offered: threads.length > 1,
    values: () => selection.thread,
    cleared: { thread: null },
    picker: "Threads",
  },
  span: {
    offered: true,
    values: () => (selection.byTime ? [selection.from, selection.to] : []),
    cleared: { from: null, to: null },
  },
};

// An input changes its key of the URL, if what is typed passes `isValid`.
function watchInput(key, isValid, advice) {
  const input = byId(`select-${key}`);
  input.addEventListener("change", () => {
    const text = input.value.trim();
    input.setCustomValidity(text === "" || isValid(text) ? "" : advice);
    if (input.reportValidity()) select({ [key]: text || null });
  });
}

export function prepareBar() {
  for (const [name, { cleared, picker }] of Object.entries(FIELDS)) {
    const field = byId(`field-${name}`);
    field.querySelector(".clear").addEventListener("click", () => {
      select(cleared);
      field.querySelector("button, input").focus();
    });
    field.querySelector(".pick")?.addEventListener("click", () => openPicker(picker));
  }
  watchInput("rank", parseRanks, "Give ranks as in 0-3,7");
  watchInput(
    "from",
    (text) => Number(text) >= 0 && Number(text) < selection.to,
    "Give seconds before the end",
  );
  watchInput("to", (text) => Number(text) > selection.from, "Give seconds after the start");
  const offered = metrics.filter(
    (each) => each.summed && (each.recorded || each === CPU || each === WAIT),
  );
  const options = offered.map(({ title, name }) => new Option(title, name));
  fill(byId("select-metric"), options).addEventListener("change", ({ target }) =>
    select({ metric: target.value === CPU.name ? null : target.value }),
  );
  byId("select-all").addEventListener("click", () => select({ ...EVERYTHING, zoom: null }));
}

function selectedTotal() {
  const { metric, narrowed } = selection;

  const whole = { cpu: profile.cpu_seconds, wait: profile.wait_seconds }[metric.name];
  const part = narrowed && whole > 0 && ` ${percent(total(metric), whole)} of all`;
  const bound = metric === WAIT && profile.waits_missing && "at least ";
  const holder = metric.of_peak && sums.largest && ` in ${sums.largest.name}`;
  return [bound, make("b", quantity(total(metric), metric)), part, holder];
}

export function drawBar() {
  for (const [name, { offered, values }] of Object.entries(FIELDS)) {
    const field = byId(`field-${name}`);
    const isSet = values().length > 0;
    field.hidden = !offered && !isSet;
    field.classList.toggle("set", isSet);
    const pick = field.querySelector(".pick");
    if (pick) fill(pick, isSet ? shortList(values(), 1) : "all").title = shortList(values(), 20);
  }
  const { rank, from, to } = selection;
  for (const [key, value] of Object.entries({ rank, from, to })) {
    const input = byId(`select-${key}`);
    input.value = value && value !== Number.POSITIVE_INFINITY ? value : "";
    input.style.setProperty("--letters", Math.max(input.value.length, 3));
    input.setCustomValidity("");
  }
  byId("select-metric").value = selection.metric.name;
  byId("select-all").hidden = !selection.narrowed;
  fill(byId("selected"), selectedTotal());
}
