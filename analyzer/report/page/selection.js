// The selection, which is kept in the URL after "#". docs/page.md lists its keys.
import { CPU, grid, metricNamed, profile } from "./data.js";

const LISTS = ["flow", "family", "path", "program", "thread"];
// These choose samples. The other keys choose how they are shown.
const FILTERS = [...LISTS, "rank", "from", "to"];

// Changes that clear all of a kind.
export const ANY_FLOW = { flow: null, family: null, path: null };
export const EVERYTHING = Object.fromEntries(FILTERS.map((key) => [key, null]));

export const selection = {};
const listeners = [];

// "0-3,8-12:2" as [[0, 3, 1], [8, 12, 2]], where the last number is a step; or null if it is not
// such a list.
export function parseRanks(text) {
  const parts = text
    .split(",")
    .map((part) => /^(\d+)(?:[-–](\d+)(?::([1-9]\d*))?)?$/.exec(part.trim()));
  if (!parts.every(Boolean)) return null;
  return parts.map(([, low, high = low, step = 1]) => [low, high, step].map(Number));
}

// The inverse, for ranks in rising order.
export function ranksText(ranks) {
  const parts = [];
  for (let first = 0, last = 0; first < ranks.length; first = ++last) {
    const step = ranks[first + 1] - ranks[first];
    while (last + 1 < ranks.length && ranks[last + 1] - ranks[last] === step) last++;
    const end = last > first ? `-${ranks[last]}${step > 1 ? `:${step}` : ""}` : "";
    parts.push(`${ranks[first]}${end}`);
  }
  return parts.join(",");
}

// Merged samples can be divided only on the grid, so a span grows to its lines.
function parseTime(text, round, otherwise) {
  const time = text?.trim() ? Number(text) : Number.NaN;
  if (!(time >= 0)) return otherwise;
  return grid > 0 ? round(time / grid) * grid : time;
}

function read() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const key of LISTS) selection[key] = query.getAll(key);
  for (const key of ["view", "lanes", "line", "zoom"]) selection[key] = query.get(key);
  const metric = metricNamed(query.get("metric"));
  selection.metric = metric?.summed ? metric : CPU;
  selection.function = profile.functions[Number.parseInt(query.get("function"), 10)] ?? null;
  selection.ranks = parseRanks(query.get("rank") ?? "");
  selection.rank = selection.ranks ? query.get("rank") : "";
  selection.from = parseTime(query.get("from"), Math.floor, 0);
  selection.to = parseTime(query.get("to"), Math.ceil, Number.POSITIVE_INFINITY);

  const { flow, family, path, program, thread, ranks, from, to } = selection;
  selection.byFlow = flow.length + family.length + path.length > 0;
  selection.byTime = from > 0 || Number.isFinite(to);
  // Whether it takes only some of the processes or threads of a run.
  selection.withinRuns = program.length > 0 || thread.length > 0 || ranks !== null;
  selection.narrowed = selection.byFlow || selection.byTime || selection.withinRuns;
  selection.filters = JSON.stringify(FILTERS.map((key) => selection[key]));
}

function update() {
  read();
  for (const listener of listeners) listener();
}

export function onSelection(listener) {
  listeners.push(listener);
}

// Each change is a key of the URL with a value, a list of them, or null to remove it.
export function select(changes) {
  const query = new URLSearchParams(location.hash.slice(1));
  const before = query.toString();
  for (const [key, value] of Object.entries(changes)) {
    query.delete(key);
    for (const each of [value ?? []].flat()) query.append(key, each);
  }
  query.sort();
  if (query.toString() !== before) history.pushState(null, "", `#${query}`);
  update();
}

// A key's list with one value added or removed.
export function toggled(key, value) {
  const others = selection[key].filter((each) => each !== value);
  return others.length < selection[key].length ? others : [...others, value];
}

// A click selects one Flow or family alone. With Shift or Ctrl it adds or removes one.
export function selectFlows(key, value, event) {
  const adds = event.shiftKey || event.ctrlKey || event.metaKey;
  select(adds ? { [key]: toggled(key, value) } : { ...ANY_FLOW, [key]: value });
}

// Ids recur on other hosts and in long workflows, so the thread's rank and Flow go with it.
export function selectThreads(tids, { flow, rank }) {
  select({ thread: tids, rank, ...(flow && { ...ANY_FLOW, flow: flow.target }) });
}

// The part of something's life that is inside the selected span, in seconds.
export function selectedSeconds({ start_seconds, end_seconds }) {
  return Math.max(Math.min(end_seconds, selection.to) - Math.max(start_seconds, selection.from), 0);
}

read();
window.addEventListener("popstate", update);
