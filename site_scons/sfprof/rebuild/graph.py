"""How a build makes its programs, as plain data that outlasts SCons's own graph."""

import contextlib
import os
from typing import Any, Dict, Iterable, List, NamedTuple, Optional

import SCons.Errors

from ..base import shell, variables
from ..base.nodes import Node, build_env, commands
from ..counting import instrument, variant
from ..counting.translation import translation


class Step(NamedTuple):
    kind: str  # object, archive, shared or program
    target: str
    inputs: List[str]
    folder: str  # where it runs
    text: str  # for the shell; an archive has none
    variables: Dict[str, str]
    renames: List[List[str]]  # [old, new]: leading parts of the source's name, for debuggers


# By each absolute path that holds the step's target: its own, installed copies, and links.
Graph = Dict[str, Step]


def _step(node: Node) -> Optional[Step]:
    top = node.fs.Top.get_abspath()
    if not variant.is_archive(node) and not variant.can_repeat(node):
        return None
    executor = node.get_executor()
    sources = executor.get_all_sources()
    # In a VariantDir without duplicates, str() gives the file that exists.
    inputs = [os.path.normpath(os.path.join(top, str(source))) for source in sources]
    compiling = translation(node)
    if not compiling:
        return Step("archive", node.get_abspath(), inputs, top, "", {}, [])
    env = build_env(node)
    plain = {**variables.unmarked(env), **instrument.optimised(node)}
    env = env.Override({**plain, "TEMPFILE": lambda command, *_: command})
    command = f"${compiling.template}" if compiling.template else next(commands(node))
    text = shell.expand(env, command, executor.get_all_targets(), sources).lstrip("@- ")
    kind = "shared" if variant.is_shared(node) else "program" if compiling.links else "object"
    return Step(kind, node.get_abspath(), inputs, top, text, shell.environment(env), [])


def describe(files: Iterable[Node]) -> Graph:
    """Takes derived files, before SCons has built them and before they are instrumented."""
    graph: Graph = {}
    steps: Dict[Node, Optional[Step]] = {}
    for node in files:
        made = variant.origin(node)
        if made not in steps:
            steps[made] = None
            # SCons itself minds a command that does not expand only if it has to run it.
            with contextlib.suppress(SCons.Errors.UserError, SCons.Errors.StopError):
                steps[made] = _step(made) if made.has_builder() and made.sources else None
        step = steps[made]
        if step:
            links = [link for link, _ in getattr(node.attributes, "shliblinks", None) or []]
            graph.update({each.get_abspath(): step for each in (node, *links)})
    return graph


def to_json(graph: Graph) -> Dict[str, Any]:
    """Thousands of steps share a few environments."""
    environments: Dict[Any, int] = {}
    steps = [
        [*step[:5], environments.setdefault(tuple(step.variables.items()), len(environments))]
        + [step.renames]
        for path, step in graph.items()
        if path == step.target
    ]
    targets = {path: step.target for path, step in graph.items()}
    return {"environments": list(environments), "steps": steps, "targets": targets}


def from_json(held: Dict[str, Any]) -> Graph:
    environments = [dict(pairs) for pairs in held["environments"]]
    steps = {row[1]: Step._make([*row[:5], environments[row[5]], row[6]]) for row in held["steps"]}
    return {path: steps[target] for path, target in held["targets"].items()}
