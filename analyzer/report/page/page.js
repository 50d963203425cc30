// The page of a recording. Everything under the bar is drawn anew from the selection.
import { showAnswer } from "./answer.js";
import { drawBar, prepareBar } from "./bar.js";
import { chosenFunction } from "./choice.js";
import { flows, profile } from "./data.js";
import { devicesView } from "./devices.js";
import { button, byId, fill, make, marked } from "./dom.js";
import { flameView } from "./flame.js";
import { flowsView } from "./flows.js";
import { describeFunction, functionsView, linesView } from "./functions.js";
import { invertedView } from "./inverted.js";
import { forgetFocus, group, keepFocus } from "./keys.js";
import { memoryView } from "./memory.js";
import { mpiView } from "./mpi.js";
import { processesView } from "./processes.js";
import { programsView } from "./programs.js";
import { regionsView } from "./regions.js";
import { rooflineView } from "./roofline.js";
import { onSelection, select, selection } from "./selection.js";
import { listSource } from "./source.js";
import { drawTimeline } from "./timeline.js";
import { tuningView } from "./tuning.js";
import { waitsView } from "./waits.js";

// Each is its name in the URL, its title, what draws it, and whether the recording has a use for it.
const VIEWS = [
  ["flame", "Flame graph", flameView, true],
  ["functions", "Functions", functionsView, true],
  ["inverted", "Inverted tree", invertedView, true],
  ["lines", "Lines", linesView, profile.lines.length > 0],
  ["flows", "Flows", flowsView, flows.length > 0],
  ["programs", "Programs", programsView, true],
  ["processes", "Processes", processesView, true],
  ["mpi", "MPI", mpiView, profile.ranks.length > 0],
  ["regions", "OpenMP", regionsView, profile.regions.length > 0],
  ["devices", "GPU", devicesView, profile.devices.length > 0],
  ["waiting", "Waiting", waitsView, profile.waits.length > 0],
  ["memory", "Memory", memoryView, profile.allocations.length > 0],
  ["roofline", "Roofline", rooflineView, profile.roofline],
  ["tuning", "Tuning", tuningView, profile.tuning],
]
  .filter((view) => view[3])
  .map(([name, title, draw]) => ({ name, title, draw }));

let timelineDrawnFor = null;

function drawTabs(current) {
  const tab = (view) => button("", view.title, () => select({ view: view.name }));
  const tabs = VIEWS.map((view) => marked(view === current, tab(view)));
  forgetFocus("tabs");
  group(fill(byId("tabs"), tabs), tabs, { first: tabs[VIEWS.indexOf(current)] });
}

// On paper there are no tabs, and every view is shown.
function draw(onPaper) {
  drawBar();
  const wanted = [selection.filters, selection.metric.name, selection.lanes].join();
  if (wanted !== timelineDrawnFor) fill(byId("timeline"), drawTimeline());
  timelineDrawnFor = wanted;

  const current = VIEWS.find((view) => view.name === selection.view) ?? VIEWS[0];
  drawTabs(current);
  const shown = onPaper ? VIEWS : [current];
  fill(
    byId("view"),

    shown.map((view) => make("div.view", make("h2.printed", view.title), view.draw())),
  );

  const fn = chosenFunction();
  byId("chosen").hidden = !fn;
  fill(byId("function"), fn && describeFunction(fn));
  fill(byId("listing"), fn && listSource(fn));
}

showAnswer();
prepareBar();
draw(false);
onSelection(() => keepFocus(() => draw(false)));
window.addEventListener("beforeprint", () => draw(true));
window.addEventListener("afterprint", () => draw(false));
document.body.classList.remove("loading");
