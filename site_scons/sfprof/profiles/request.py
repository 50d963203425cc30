"""Profile() as an SConstruct calls it. Only notes are taken here; targets.py acts on them."""

import shlex
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional

import SCons.Errors
import SCons.Node
import SCons.Util

from ..base.nodes import Env, Node

# The formats of `sfprof report`, and what each adds to the name.
REPORTS = {
    "rsf": ".rsf",
    "flat": ".flat.txt",
    "graph": ".graph.txt",
    "json": ".json",
    "html": ".html",
}


def _misuse(message: str) -> Exception:
    error: Exception = SCons.Errors.UserError(f"sfprof: {message}")
    return error


def _names(files: Any) -> List[Any]:
    """Names as Flow takes them: in a list, or in one string."""
    return list(SCons.Util.flatten(files.split() if isinstance(files, str) else files or []))


class Profile:
    """A Flow's command, to be profiled. See docs/scons.md for the arguments."""

    def __init__(
        self,
        command: str,
        output: Any = None,
        *,
        repeat: Optional[int] = None,
        baseline: Any = None,
        fail_above: Optional[float] = None,
        try_flags: Any = None,
        roofline: bool = False,
    ) -> None:
        if roofline not in (True, False):
            raise _misuse(f"roofline={roofline!r} is neither True nor False")
        if not isinstance(command, str) or not command.strip():
            raise _misuse("Profile() takes a command, as in Flow('report', 'in', Profile('prog'))")
        if repeat is not None and (type(repeat) is not int or repeat < 1):
            raise _misuse(f"repeat={repeat!r} is not a number of runs, from 1 up")
        if fail_above is not None:
            if type(fail_above) not in (int, float) or not fail_above >= 0:
                raise _misuse(f"fail_above={fail_above!r} is not a percentage, from 0 up")
            if baseline is None:
                raise _misuse("fail_above= needs a baseline= to compare with")
        self.command = command
        self.outputs = [str(name) for name in _names(output)]
        self.repeat = repeat
        self.roofline = bool(roofline)
        self.baseline = baseline
        self.fail_above = fail_above
        self.try_flags: List[str] = [try_flags] if isinstance(try_flags, str) else try_flags or []
        for flags in self.try_flags:
            try:
                shlex.split(flags + "")
            except (TypeError, ValueError):
                raise _misuse(f"{flags!r} in try_flags= is not a string of flags") from None

    def _not_text(self, _: Any) -> Any:
        raise _misuse("Profile() must be the whole command of a Flow, with all its text inside")

    __add__ = __radd__ = __mod__ = __contains__ = _not_text


class Declaration(NamedTuple):
    """One call of Profile(), in a Flow or as a builder."""

    env: Env
    folder: Node  # that of the SConscript
    recording: Node  # NAME.prof
    profile: Profile
    outputs: List[str]  # $TARGETS; an empty first name discards the standard output
    reports: List[Node]  # as in REPORTS, then the comparison's and the trial's
    # Calls env.Command, once or more, for the given targets and command.
    make: Callable[[List[str], str], Any]
    verbatim: Dict[str, Any]  # words and programs that stand in the command as placeholders
    keywords: Optional[Dict[str, Any]]  # those of the Flow, if it is one


declared: List[Declaration] = []


def pending() -> Iterator[Declaration]:
    """Each declaration, with SCons back in the folder where it was made."""
    for declaration in declared:
        fs = declaration.env.fs
        fs.chdir(declaration.folder)
        yield declaration
        fs.chdir(fs.Top)


def _declare(env: Env, target: Any, profile: Profile, *rest: Any) -> List[Node]:
    names = [str(name) for name in _names(target)]
    if not names:
        raise _misuse("Profile() needs a name for its reports")
    name = names[0][: -len(".rsf")] if names[0].endswith(".rsf") else names[0]
    outputs = (profile.outputs or [""]) + names[1:]
    if {name, name + ".rsf"} & set(outputs):
        raise _misuse(f"{name}.rsf is the report; give the program's output another name")
    suffixes = list(REPORTS.values())
    suffixes += [".diff.txt", ".diff.json"] if profile.baseline is not None else []
    suffixes += [".trial.txt", ".trial.json"] if profile.try_flags else []
    reports = [env.File(name + suffix) for suffix in suffixes]
    recording = env.Dir(name + ".prof")
    declared.append(Declaration(env, env.fs.getcwd(), recording, profile, outputs, reports, *rest))
    return SCons.Node.NodeList(reports)  # type: ignore[no-any-return]


def flow(
    project: Env,
    target: Any,
    profile: Profile,
    make: Callable[[List[str], str], Any],
    keywords: Dict[str, Any],
) -> List[Node]:
    """Flow(target, source, Profile(...))."""
    reports = _declare(project, target, profile, make, {}, keywords)
    project.Default(reports)
    return reports


def builder(
    env: Env, target: Any, source: Any = None, program: Any = None, args: Any = "", **keywords: Any
) -> List[Node]:
    """env.Profile(): runs `program args`, with the first source as its standard input."""
    if not program:
        raise _misuse("env.Profile() needs program=, a target or a command")
    verbatim = {}
    if SCons.Util.is_Sequence(args):
        verbatim = {f"@arg{index}@": str(word) for index, word in enumerate(args)}
        args = " ".join(verbatim)
    sources = list(SCons.Util.flatten(source or []))
    if not isinstance(program, str):
        verbatim["@program@"] = SCons.Util.flatten(program)[0]
        program = "@program@"
    profile = Profile(f"{program} {args}", **keywords)

    def make(outputs: List[str], command: str) -> Any:
        targets = [name if "." in name else name + ".rsf" for name in outputs]
        return env.Command(
            targets, sources, f"{'< $SOURCE ' if sources else ''}{command} > $TARGET"
        )

    return _declare(env, SCons.Util.flatten(target), profile, make, verbatim, None)
