"""What the tool needs of SCons's graph, in forms that hold from SCons 3.1.2 on."""

from typing import Any, Callable, Iterator, List, Set

import SCons.Action
import SCons.Builder
import SCons.Errors
import SCons.Node.Alias
import SCons.Node.FS
import SCons.Script
import SCons.Util

from . import own_work, private
from .invocation import Stop

# SCons ships no types.
Env = Any
Node = Any


def all_files() -> Iterator[Node]:
    """Every file that the build knows of."""
    folders = list(set(SCons.Node.FS.get_default_fs().Root.values()))
    while folders:
        for name, node in folders.pop().entries.items():
            if name in (".", ".."):
                continue
            if isinstance(node, SCons.Node.FS.Dir):
                folders.append(node)
            else:
                yield node


def derived_files() -> List[Node]:
    """Those that it knows how to make."""
    return [node for node in all_files() if node.has_builder()]


def asked_for() -> Set[Node]:
    """The targets named, or else the default ones, with aliases opened."""
    top = SCons.Node.FS.get_default_fs().Top
    # With -u, names are relative to where scons was started.
    start = top.Dir(SCons.Script.GetLaunchDir()) if SCons.Script.GetOption("climb_up") else top
    waiting = list(SCons.Script.BUILD_TARGETS) or [top]
    found = set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            node = SCons.Node.Alias.default_ans.lookup(node) or start.Entry(node)
        if node not in found and isinstance(node, SCons.Node.Alias.Alias):
            waiting.extend(node.sources)
        found.add(node)
    return found


def is_among(node: Node, asked: Set[Node]) -> bool:
    return node in asked or any(folder in asked for folder in node.get_path_elements())


def build_env(node: Node) -> Env:
    """The environment that a target's commands see, with its builder's overrides."""
    return node.get_executor().get_build_env()


def override(node: Node, **variables: Any) -> None:
    """Sets construction variables for one target's commands alone."""
    private.add_overrides(node.get_executor(), variables)


def builder_name(node: Node) -> str:
    return str(node.builder.get_name(node.get_env()))


def is_installed(node: Node) -> bool:
    """Whether Install() makes it. builder_name() compares its builder with all the others."""
    return node.has_builder() and getattr(node.builder, "name", None) == "InstallBuilder"


def commands(node: Node) -> Iterator[str]:
    """A target's commands before expansion, such as `$CCCOM`. Calls no generator of the user's."""
    executor = node.get_executor()
    actions = list(executor.get_action_list())
    while actions:
        action = actions.pop(0)
        generator = getattr(action, "generator", None)
        if isinstance(action, SCons.Action.ListAction):
            actions[:0] = action.list
        elif isinstance(action, SCons.Action.CommandAction):
            yield " ".join(map(str, SCons.Util.flatten(action.cmd_list)))
        elif isinstance(generator, SCons.Builder.DictCmdGenerator) and node.sources:
            chosen = generator([node], executor.get_all_sources(), build_env(node), 0)
            actions.insert(0, SCons.Action.Action(chosen))


class Step(SCons.Action.FunctionAction):  # type: ignore[misc]
    """An action written in Python, which fails with one line by raising Stop.

    Its signature is given, because SCons would take the function's byte code, and so repeat
    every run when sfprof or Python is upgraded.
    """

    def __init__(
        self, run: Callable[[], None], echo: Callable[[], str], signature: Callable[[], str] = str
    ) -> None:
        def act(target: List[Node], source: List[Node], env: Env) -> Any:
            try:
                with own_work.timed():
                    run()
            except Stop as stop:
                return SCons.Errors.BuildError(errstr=f"sfprof: {stop}")
            return 0

        super().__init__(act, {"strfunction": lambda *_: echo()})
        self.signature = signature

    def get_presig(self, *_: Any, **__: Any) -> bytes:
        return self.signature().encode("utf-8", "surrogateescape")

    def __str__(self) -> str:
        return "sfprof"


def refuse(node: Node, reason: str) -> None:
    """Fails a build that wants the target, before SCons removes it or makes its sources."""

    def fail() -> None:
        raise Stop(reason)

    env = node.get_env()
    check = env.Alias(f"checking {node.get_path(env.fs.Top)}", [], Step(fail, str))
    env.Requires(node, env.AlwaysBuild(check))


def declare(env: Env, targets: List[Node], sources: List[Node], step: Step) -> None:
    """Makes the targets by the step. A measurement is never taken from a CacheDir."""
    SCons.Builder.Builder(action=step)(env, targets, sources)
    env.NoCache(targets)
