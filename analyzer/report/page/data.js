// What html.c wrote into the page, and the function that the reader has chosen.

// `profile` is the JSON report. `stacks` holds [parent, function, program, seconds, wait seconds]
// for each node, parents first. `sources` holds {file, lines} or {file, missing}.
export const { profile, stacks, sources } = JSON.parse(document.getElementById("data").textContent);

const choiceListeners = [];

// The listener gets the index of a function, and perhaps one of its lines.
export function onChoice(listener) {
  choiceListeners.push(listener);
}

export function choose(index, line) {
  for (const listener of choiceListeners) listener(index, line);
}

export function greatest(items, measure) {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best), items[0]);
}

export function most(items, measure) {
  return items.reduce((best, item) => Math.max(best, measure(item)), 0);
}

export function sum(items, measure) {
  return items.reduce((total, item) => total + measure(item), 0);
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
