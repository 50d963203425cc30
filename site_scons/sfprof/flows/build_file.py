"""profile/build.json: SCons's graph, order and own time. docs/formats.md specifies it."""

import contextlib
import glob
import json
import os
from typing import Any, Dict, Iterable, Iterator, List, Set

import SCons.Node.FS
import SCons.Script

from ..base import files, invocation, recordings
from ..base.flow_calls import calls
from ..base.nodes import Node
from . import cost
from .stopwatch import Stopwatch

NAME = "build.json"

# What starting a command and noting its targets adds to SCons's check that they are up to date.
_RUN_SECONDS = 0.001

Step = Dict[str, Any]


def _text(path: str) -> str:
    """As the analyzer writes a name: one that is not UTF-8 has its high bytes as \\xNN."""
    data = os.fsencode(path)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("ascii", "backslashreplace")


def _in_order(roots: Iterable[Node], watch: Stopwatch) -> Iterator[Node]:
    """As `scons -j1` makes them: each root in turn, after its children."""
    seen: Set[Node] = set()
    stack = [(None, (watch.first_target(node) for node in roots if node.has_builder()))]
    while stack:
        child = next((each for each in stack[-1][1] if each not in seen), None)
        if child is not None:
            seen.add(child)
            stack.append((child, (each for each in watch.children(child))))
            continue
        done = stack.pop()[0]
        if stack:
            yield done


def _cuts() -> Dict[Node, Step]:
    """The fields of the Flows that -j cuts, or has cut."""
    fields: Dict[Node, Step] = {}
    for call in calls:
        if call.is_cut_by_jobs():
            most = [*call.arguments["split"], 1][1]
            whole = call.project.jobs == 1 and isinstance(most, int)
            each = {"cut": True, "pieces": max(most, 0) if whole else 0}
            fields.update(dict.fromkeys(call.made, each))
    return fields


class BuildFile:
    """What this build could not measure stays as an earlier one measured it."""

    def __init__(self, root: str, watch: Stopwatch) -> None:
        self._root = root
        self._watch = watch
        self.path = os.path.join(root, NAME)
        self._held: Dict[str, Any] = {}
        self._held_seconds: Dict[str, float] = {}
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            with open(self.path, encoding="utf-8") as stream:
                held = json.load(stream)
            timed = (step for step in held["steps"] if "seconds" in step)
            self._held_seconds = {step["target"]: float(step["seconds"]) for step in timed}
            kinds = {"jobs": int, "flow_seconds": float, "process_seconds": float}
            figures = {name: kind(held[name]) for name, kind in kinds.items()}
            if figures["jobs"] > 0 and all(0 <= each < 1e9 for each in figures.values()):
                self._held = figures

    def _other_step(self, node: Node) -> Step:
        """That of a command which is not a Flow."""
        target = _text(node.get_path())
        seconds = self._watch.seconds.get(node, self._held_seconds.get(target))
        return {"target": target} if seconds is None else {"target": target, "seconds": seconds}

    def _steps(self, flows: Dict[Node, Step]) -> List[Step]:
        steps: List[Step] = []
        stands_for: Dict[Node, List[int]] = {}
        cuts = _cuts()
        for node in _in_order([*SCons.Script.DEFAULT_TARGETS, *flows], self._watch):
            children = self._watch.children(node)
            needs = sorted({index for each in children for index in stands_for.get(each, [])})
            if node in flows:
                step = {**flows[node], "target": _text(flows[node]["target"]), "flow": True}
            elif not isinstance(node, SCons.Node.FS.File):  # an alias or a folder
                stands_for[node] = needs
                continue
            elif node.get_abspath().startswith(self._root + os.sep):  # such as a counted build
                continue
            else:
                step = self._other_step(node)
            stands_for[node] = [len(steps)]
            steps.append({**step, **cuts.get(node, {}), "needs": needs})
        return steps

    def _flow_seconds(self, flows: Iterable[Node]) -> float:
        ran = sum(isinstance(node, SCons.Node.FS.File) for node in self._watch.seconds)
        checked = sum(
            self._watch.has_visited(node) and node not in self._watch.seconds for node in flows
        )
        if self._held and ran <= checked:
            return float(self._held["flow_seconds"])
        return (self._watch.own_seconds + checked * _RUN_SECONDS) / max(ran + checked, 1)

    def _outdated(self, folders: Iterable[str]) -> List[str]:
        """The records of the Flows' recordings that the report leaves out."""
        others = set(glob.glob(f"{glob.escape(self._root)}/flows/*.prof"))
        others -= set(map(os.path.abspath, folders))
        records = (f"{each}/{name}" for each in others for name in recordings.records(each))
        return sorted(_text(os.path.relpath(path, self._root)) for path in records)

    def write(self, flows: Dict[Node, Step], folders: List[str], recorded: bool) -> None:
        """`folders` hold the recordings that count, and `recorded` is whether any is new."""
        fresh = recorded or not self._held
        document = {
            "format": 1,
            "jobs": SCons.Script.GetOption("num_jobs") if fresh else self._held["jobs"],
            "start_seconds": self._watch.start_seconds,
            "flow_seconds": self._flow_seconds(flows),
            "process_seconds": (
                cost.process_seconds(self._root) if fresh else self._held["process_seconds"]
            ),
            "source": invocation.source_tree() is not None,
            "outdated": self._outdated(folders),
            "steps": self._steps(flows),
        }
        files.replace(self.path, json.dumps(document))
