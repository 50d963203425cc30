import { choose, greatest, profile } from "./data.js";
import { byId, make } from "./dom.js";
import { showFlame } from "./flame.js";
import { showFunctions } from "./functions.js";
import { showMemory } from "./memory.js";
import { showParallel } from "./parallel.js";
import { showRoofline } from "./roofline.js";
import { showSource } from "./source.js";
import { showSummary } from "./summary.js";
import { showWaits } from "./waits.js";
import { showWorkflow } from "./workflow.js";

function showNavigation() {
  for (const section of document.querySelectorAll("section:not([hidden])")) {
    const link = make("a", section.querySelector("h2").textContent);
    link.href = `#${section.id}`;
    document.querySelector("nav").append(link);
  }
}

// Starts with code that the reader can change: the user's function with the most time in itself
// and in the libraries that it calls.
function chooseFirst() {
  const times = profile.functions.map(() => 0);
  for (const line of profile.lines) times[line.function] += line.seconds;
  const indices = [...profile.functions.keys()];
  const own = indices.filter((index) => profile.functions[index].role === "user");
  const time = (index) => Math.max(times[index], profile.functions[index].self_seconds);
  if (indices.length > 0) choose(greatest(own.length > 0 ? own : indices, time));
}

showSummary();
showWorkflow();
showFlame();
showFunctions();
showSource();
showRoofline();
showWaits();
showMemory();
showParallel();
showNavigation();
chooseFirst();
byId("loading").remove();
