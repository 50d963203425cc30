// Figures as text.

export function seconds(value) {
  return value.toFixed(3);
}

// With its unit, for a sentence.
export function duration(value) {
  return `${value < 1000 ? seconds(value) : count(value)} s`;
}

export function percent(part, whole) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function count(value) {
  return wholeNumbers.format(value);
}

export function counted(value, noun, plural = `${noun}s`) {
  return `${count(value)} ${value === 1 ? noun : plural}`;
}

export function bytes(value) {
  const units = ["kB", "MB", "GB", "TB"];
  const unit = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 1), units.length);
  return `${(value / 1000 ** unit).toFixed(1)} ${units[unit - 1]}`;
}

// A metric's value for a table, whose column has the title that `unitTitle` gives.
export function amount(value, { unit }) {
  return { seconds, bytes, count }[unit](value);
}

export function unitTitle(title, { unit }) {
  return unit === "seconds" ? `${title} s` : title;
}

// The same for a sentence.
export function quantity(value, metric) {
  return metric.unit === "seconds" ? duration(value) : amount(value, metric);
}

export function times(ratio) {
  return `${ratio.toFixed(2)}×`;
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

// Of anything with a file and a line.
export function place({ file, line }) {
  if (!file) return "";
  return line ? `${baseName(file)}:${line}` : baseName(file);
}

export function range({ minimum, mean, maximum }) {
  return `${seconds(minimum)} to ${seconds(maximum)} s, mean ${seconds(mean)}`;
}

// Without the folder of its program.
export function shortCommand(command) {
  return command.replace(/^\/\S*\//, "");
}

export function shortList(names, shown = 3) {
  const rest = names.length - shown;
  return names.slice(0, shown).join(", ") + (rest > 0 ? ` and ${count(rest)} more` : "");
}
