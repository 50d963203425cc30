// Names of functions, made to fit without losing the part that tells them apart.
import { make, titled } from "./dom.js";

const LONGEST_NAME = 60;
// An operator's own brackets do not nest.
const TOKENS = /\boperator(?:<=>|<<?=?|>>?=?|->|\(\)|\[\]| )|->|::|./gs;

// A long C++ name loses its template arguments.
export function shortName(name) {
  if (name.length <= LONGEST_NAME) return name;
  let depth = 0;
  let short = "";
  for (const [token] of name.matchAll(TOKENS)) {
    if (token === ">") depth--;
    if (depth === 0) short += token === "<" ? "<…" : token;
    if (token === "<") depth++;
  }
  return depth === 0 && !name.startsWith("<") ? short : name;
}

// Gives the result and scope, the function's own name, and its arguments.
function splitName(name) {
  let [depth, start, end] = [0, 0, null];
  for (const { 0: token, index } of name.matchAll(TOKENS)) {
    if (depth === 0 && (token === "::" || (token === " " && end === null))) {
      // A space at the end of the scope would be drawn at its start, with the ellipsis.
      [start, end] = [token === " " ? index : index + token.length, null];
    } else if ("<({".includes(token)) {
      if (depth++ === 0 && index > start) end ??= index;
    } else if (">)}".includes(token)) {
      depth--;
    }
  }
  end ??= name.length;
  return [name.slice(0, start), name.slice(start, end), name.slice(end)];
}

function isolated(text) {
  return Object.assign(make("bdi", text), { dir: "ltr" });
}

// Where room is short, the arguments give way first and the start of the scope next.
export function fittedName(name) {
  const [scope, own, rest] = splitName(shortName(name));
  const parts = [scope && make("span.scope", isolated(scope)), make("span.own", own)];
  return make("span.name", parts, rest && make("span.rest", rest));
}

// The name, and after it a remark in small print.
export function nameCell(name, remark) {
  return titled(name, make("span.named", fittedName(name), remark && make("small", remark)));
}
