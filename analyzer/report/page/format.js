// Figures as text.
import { profile } from "./data.js";

// One precision for the whole page, so that columns line up.
const DECIMALS = Math.max(profile.cpu_seconds, profile.wall_seconds) < 1000 ? 3 : 2;

const LONGEST_NAME = 60;

export function seconds(value) {
  return value.toFixed(DECIMALS);
}

export function percent(part, whole) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

export function count(value) {
  return value.toLocaleString("en-US");
}

export function counted(value, noun, plural = `${noun}s`) {
  return `${count(value)} ${value === 1 ? noun : plural}`;
}

export function bytes(value) {
  const units = ["kB", "MB", "GB", "TB"];
  const unit = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 1), units.length);
  return `${(value / 1000 ** unit).toFixed(1)} ${units[unit - 1]}`;
}

export function calls(fn) {
  if (fn.calls !== null) return count(fn.calls);
  return fn.calls_at_least > 0 ? `≥ ${count(fn.calls_at_least)}` : "";
}

// A long C++ name without its template arguments, which would push the function's own out of sight.
export function shortName(name) {
  if (name.length <= LONGEST_NAME) return name;
  let depth = 0;
  let short = "";
  for (const [token] of name.matchAll(/\boperator(?:<=>|<<?=?|>>?=?|->)|->|./gs)) {
    if (token === ">") depth--;
    if (depth === 0) short += token === "<" ? "<…" : token;
    if (token === "<") depth++;
  }
  return depth === 0 && !name.startsWith("<") ? short : name;
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

// Of anything with a file and a line.
export function place({ file, line }) {
  if (file === null) return "";
  return line ? `${baseName(file)}:${line}` : baseName(file);
}

export function range({ minimum, mean, maximum }) {
  return `${seconds(minimum)} to ${seconds(maximum)} s, mean ${seconds(mean)}`;
}

// Without the folder of its program.
export function shortCommand(command) {
  return command.replace(/^\/\S*\//, "");
}
