// Sums and groups of lists.

export function greatest(items, measure) {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best), items[0]);
}

export function most(items, measure = (item) => item) {
  return items.reduce((best, item) => Math.max(best, measure(item)), 0);
}

export function sum(items, measure = (item) => item) {
  return items.reduce((total, item) => total + measure(item), 0);
}

// A sorted copy.
export function greatestFirst(items, measure) {
  return items.slice().sort((a, b) => measure(b) - measure(a));
}

// The value under a key of a Map, which `create` makes if there is none.
export function entry(map, key, create) {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

// The key of the items that add up to most, or undefined if there are none.
export function heaviestKey(items, keyOf, measure) {
  const sums = [...groupBy(items, keyOf)].map(([key, group]) => [key, sum(group, measure)]);
  return greatest(sums, ([, total]) => total)?.[0];
}

// Each value that is not null, once. The values have an `index`.
export function distinct(items, partOf) {
  const seen = [];
  const parts = [];
  for (const item of items) {
    const part = partOf(item);
    if (part === null || seen[part.index]) continue;
    seen[part.index] = true;
    parts.push(part);
  }
  return parts;
}
