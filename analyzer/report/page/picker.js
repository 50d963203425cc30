// The dialog that lists Flows, programs or threads, to select any number of them.
import { families, flows, processes } from "./data.js";
import { button, byId, fill, make } from "./dom.js";
import { counted } from "./format.js";
import { keepFocus } from "./keys.js";
import { greatestFirst, groupBy, sum } from "./lists.js";
import { select, selection, toggled } from "./selection.js";
import { threadsAmongSelected } from "./sums.js";
import { secondsColumn, table, textColumn, wordColumn } from "./table.js";

// An option is the key and value that it puts in the URL, with the processes or Flows that it has.
function option(key, value, lives, remark, name = value) {
  return { key, value, name, remark, wall: sum(lives, (life) => life.wall_seconds) };
}

function flowOptions() {
  const members = groupBy(flows, (flow) => flow.family);
  const several = families.filter((family) => members.get(family).length > 1);
  const critical = flows.filter((flow) => flow.critical);
  const sets = [
    ...(critical.length > 0 ? [["path", "critical", critical, "the critical path"]] : []),
    ...several.map((family) => ["family", family.name, members.get(family)]),
  ];
  return [
    ...sets.map(([key, value, own, name]) =>
      option(key, value, own, counted(own.length, "Flow"), name),
    ),
    ...[...groupBy(flows, (flow) => flow.target)].map(([name, own]) =>
      option("flow", name, own, ""),
    ),
  ];
}

function programOptions() {
  return [...groupBy(processes, (process) => process.name)].map(([name, own]) =>
    option("program", name, own, counted(own.length, "process", "processes")),
  );
}

function threadOptions() {
  return [...groupBy(threadsAmongSelected(), (thread) => thread.tid)].map(([tid, own]) => {
    const owners = own.map((thread) => thread.process);
    const { name, rank } = owners.at(-1);
    return option("thread", String(tid), owners, rank === null ? name : `${name}, rank ${rank}`);
  });
}

const OPTIONS = { Flows: flowOptions, Programs: programOptions, Threads: threadOptions };

export function openPicker(title) {
  const dialog = byId("picker");
  const options = greatestFirst(OPTIONS[title](), (each) => each.wall);
  const columns = [
    textColumn("Name", (each) => each.name),
    wordColumn("With", (each) => each.remark),
    secondsColumn("Wall s", "wall", "In the whole recording"),
  ];
  const draw = () => {
    const list = table(`pick-${title.toLowerCase()}`, columns, options, {
      caption: make("h2", title),
      textOf: ({ name, remark }) => `${name}\n${remark}`,
      isCurrent: ({ key, value }) => selection[key].includes(value),
      choose: ({ key, value }) => {
        select({ [key]: toggled(key, value) });
        keepFocus(draw);
      },
    });
    fill(
      dialog,
      make(
        "div",
        list,
        button(".plain", "Done", () => dialog.close()),
      ),
    );
  };
  draw();
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => fill(dialog);
  dialog.showModal();
}
