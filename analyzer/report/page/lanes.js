// How the timeline's rows divide the selected threads: by program, by rank or by thread.
import { CPU, WAIT } from "./data.js";
import { counted } from "./format.js";
import { greatest, greatestFirst, sum } from "./lists.js";
import { ranksText, select, selection, selectThreads } from "./selection.js";
import { sums, sumThreadsBy, withUnrecorded } from "./sums.js";

const MOST_LANES = { programs: 8, ranks: 32, threads: 16 };

// A lane is {label, threads, value, members, choose}. It is drawn as the mean of its members.
function laneOf(groups, label, choose, members = 1) {
  const threads = groups.flatMap((group) => group.threads);
  return { label, threads, value: sum(groups, (group) => group.value), members, choose };
}

function weight(group) {
  const { metric } = selection;
  return metric === CPU || metric === WAIT ? group.cpu + group.wait : group.value;
}

// Gives lanes for the heaviest groups, and one for the rest.
function heaviest(groups, kind, noun, measure, draw) {
  const sorted = greatestFirst(groups.filter(weight), measure);
  const rest = sorted.length > MOST_LANES[kind] ? sorted.splice(MOST_LANES[kind] - 1) : [];
  return [...draw(sorted), ...(rest.length > 0 ? [laneOf(rest, counted(rest.length, noun))] : [])];
}

function programLanes() {
  const groups = sumThreadsBy(({ process }) => process.name).map(withUnrecorded);
  const draw = (shown) =>
    shown.map((group) => laneOf([group], group.key, () => select({ program: group.key })));
  return heaviest(groups, "programs", "other program", (group) => group.value, draw);
}

// Many ranks share lanes with their neighbours. Choosing such a lane opens it.
function rankLanes() {
  const groups = sumThreadsBy(({ process }) => process.rank).sort((a, b) => a.key - b.key);
  const size = Math.ceil(groups.length / MOST_LANES.ranks);
  const lanes = [];
  for (let first = 0; first < groups.length; first += size) {
    const members = groups.slice(first, first + size);
    const [low, high] = [members[0].key, members.at(-1).key];
    const label = low === high ? `rank ${low}` : `ranks ${low}–${high}`;
    const rank = ranksText(members.map((member) => member.key));
    lanes.push(laneOf(members, label, () => select({ rank, lanes: null }), members.length));
  }
  return lanes;
}

// A thread goes on through exec, and is named by the program that it ran longest.
function threadGroups() {
  return sumThreadsBy(({ process, tid }) => `${process.run} ${process.host} ${tid}`);
}

function threadLanes() {
  const draw = (shown) =>
    shown
      .sort((a, b) => a.threads[0].index - b.threads[0].index)
      .map((group) => {
        const { process, tid } = greatest(group.threads, (each) => each.process.wall_seconds);
        const owner = process.rank === null ? process.name : `rank ${process.rank}`;
        return laneOf([group], `${owner} · ${tid}`, () => selectThreads(tid, process));
      });
  return heaviest(threadGroups(), "threads", "other thread", weight, draw);
}

const DIVISIONS = { programs: programLanes, ranks: rankLanes, threads: threadLanes };

// Gives the divisions that this selection offers, the one in use, and its lanes.
export function divideIntoLanes() {
  const processes = sums.processes;
  const oneProgram = processes.every(({ name }) => name === processes[0].name);
  const manyThreads = sums.threads.length > 2 * MOST_LANES.threads;
  const ranked = processes.filter(({ rank }) => rank !== null);
  const offered = [
    (manyThreads || !oneProgram) && "programs",
    ranked.some(({ rank }) => rank !== ranked[0].rank) && "ranks",
    "threads",
  ].filter(Boolean);
  const oneFlow = sums.flows.length <= 1;

  const suited = [
    (oneFlow || oneProgram) && "ranks",
    oneFlow && (oneProgram || !manyThreads) && "threads",
    ...offered,
  ];
  const division = [selection.lanes, ...suited].find((each) => offered.includes(each));
  return { offered, division, lanes: DIVISIONS[division]() };
}
