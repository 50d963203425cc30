"""Gives each Flow its tuned programs, its threads and its turn, outside every signature."""

import collections
import os
import time
from typing import Any, Callable, Dict, List, Optional

import SCons.Node

from ..base import checkout, invocation, machine, own_argument, private, shell
from ..base.flow_calls import calls
from ..base.nodes import Node, asked_for, build_env, commands, override
from ..flows.graph import Graph, first_target
from . import choices, substitution
from .choices import Choice, Json
from .room import Room
from .sharing import THREADS, Sharing


class _Spawner:
    """Starts the commands of one Flow."""

    def __init__(
        self, node: Node, entry: Json, chosen: List[Choice], sharing: Sharing, room: Room
    ) -> None:
        self._node, self._entry, self._chosen, self._sharing = node, entry, chosen, sharing
        self._room = room
        is_elsewhere = any(map(shell.runs_elsewhere, commands(node)))
        self._bytes: int = 0 if is_elsewhere else entry.get("peak_bytes", 0)
        self._inner = build_env(node)["SPAWN"]
        self._existed = os.path.exists(node.get_abspath())
        digest = choices.command_digest(list(commands(node))) if chosen else None
        self._same_command = entry.get("command") in (digest, None)

    def __call__(self, sh: str, escape: Any, first: str, words: List[str], variables: Any) -> Any:
        text = " ".join(words)
        elsewhere = bool(self._chosen) and shell.may_use_other_hosts(text)
        counts: Optional[List[int]] = self._entry.get("threads")
        added: Dict[str, str] = {}
        for choice in self._chosen:
            applied = choice.apply(elsewhere, self._same_command)
            if applied:
                text = substitution.substitute(text, applied[0], str(variables.get("PATH", "")))
                added = {**applied[1], **added}
        if any(map(substitution.has_changed, self._entry.get("programs", []))):
            counts = None
        if self._existed and counts and counts != [1] and invocation.jobs() > 1:
            # Most others may be up to date, which SCons finds out meanwhile.
            time.sleep(min(self._entry["seconds"] / 100, 1))

        def start() -> int:
            given = {**variables, **self._sharing.start(self._node, counts, added)}
            return int(self._inner(sh, escape, first, [text], given))

        return self._room.run(self._bytes, start)


def _entries(tuned: Json) -> Dict[Node, Json]:
    """For each Flow. The pieces that -j cuts one into take after the whole."""
    files = {file["path"]: file for file in tuned["programs"]}
    known = {entry["target"]: entry for entry in tuned["flows"]}
    for entry in known.values():
        entry["programs"] = [files[path] for path in entry.get("programs", []) if path in files]
    found = {}
    for call in calls:
        nodes = list(dict.fromkeys(map(first_target, call.made)))
        whole = next((known[str(node)] for node in nodes if str(node) in known), None)
        is_cut = whole and any(str(node) not in known for node in nodes)
        for node in nodes:
            found[node] = known.get(str(node), {})
            if whole and is_cut:
                seconds = whole["seconds"] / invocation.jobs()
                piece = {"seconds": seconds, "threads": [1], "command": None}
                found[node] = {**whole, **piece} if whole.get("cut") else {}
    return found


def _warn_of_threads(untuned: List[Node], cores: int) -> None:
    """Madagascar counts the cores of the whole node. Fewer threads might change the data."""
    for node in untuned[:1]:
        threads = str(build_env(node)["ENV"].get(THREADS, ""))
        if threads.isdigit() and int(threads) > cores and THREADS not in os.environ:
            invocation.say(
                f"untuned Flows, such as {node}, keep {threads} threads though this job may use"
                f" {cores} core{'s' * (cores > 1)}; set {THREADS}, or run `scons tune=1` here"
            )


def _prepare() -> None:
    tuned = choices.read()
    if tuned is None:
        if own_argument.is_read("fast"):
            return
        invocation.say(f"there is no {choices.PATH}, so nothing is tuned; run `scons tune=1` first")
        tuned = {"choices": [], "flows": [], "programs": []}
    checkout.bring_up_to_date()
    entries = _entries(tuned)
    graph, jobs = Graph(entries), invocation.jobs()
    wanted = graph.needed_for(asked_for())
    seconds = {node: entry.get("seconds", 0) for node, entry in entries.items() if node in wanted}
    if jobs > 1:
        reads, writes = ({n: e.get(k, []) for n, e in entries.items()} for k in ("reads", "writes"))
        for later, earlier in graph.order_by_files(reads, writes):
            if earlier in wanted:
                later.add_prerequisite([earlier])
        if tuned["flows"]:
            urgency = graph.urgency(seconds)
            each = {made: urgency[node] for node in urgency for made in graph.targets[node]}
            private.start_most_urgent_first(each)
    usable = machine.usable()
    sharing, room = Sharing(graph, seconds, jobs, usable.cores, _is_over), Room(usable.memory_bytes)
    _warn_of_threads([node for node in seconds if not entries[node].get("threads")], usable.cores)
    chosen = collections.defaultdict(list)
    for number, entry in enumerate(tuned["choices"]):
        choice = Choice(entry, number)
        for target in entry["flows"]:
            chosen[target].append(choice)
    for node, entry in entries.items():
        override(node, SPAWN=_Spawner(node, entry, chosen[entry.get("target")], sharing, room))


def _is_over(node: Node) -> bool:
    return bool(node.get_state() > SCons.Node.executing)


def run(build: Callable[[], Any]) -> Any:
    _prepare()
    return build()
