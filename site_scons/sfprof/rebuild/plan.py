"""What goes into one link: its sources, and those of the libraries that can be built with it."""

import os
from typing import Callable, Dict, List, NamedTuple, Optional, Set, Tuple, Union

from .command import Command, parse, source_language
from .graph import Step

# The step that makes an absolute path, if one is known.
Find = Callable[[str], Optional[Step]]


class Compile(NamedTuple):
    command: Command
    source: str


class Archive(NamedTuple):
    name: str
    members: List[Union[Compile, str]]  # or the path of an object that cannot be made again


class Link(NamedTuple):
    name: str
    original: str
    command: Command
    # What replaces some of the command's words, by their index.
    objects: Dict[int, Compile]
    archives: Dict[int, Archive]
    shared: Dict[int, "Link"]
    others: List[str]  # the files that it takes as they are
    is_partial: bool  # whether members of archives were left out

    def compiles(self) -> List[Compile]:
        """Its own first, and those of its shared libraries last."""
        members = (each for archive in self.archives.values() for each in archive.members)
        found = [*self.objects.values(), *(m for m in members if isinstance(m, Compile))]
        return found + [each for link in self.shared.values() for each in link.compiles()]


def _compile(step: Step, command: Command, source: str) -> Compile:
    renames = [pair for pair in step.renames if "=" not in "".join(pair)]
    if renames and command.family() in ("gcc", "clang"):
        command = command.plus(*(f"-fdebug-prefix-map={old}={new}" for old, new in renames))
    return Compile(command, source)


def _inputs(command: Command, find: Find) -> Dict[int, str]:
    """The file that each word gives the linker, with -l looked up as the linker does."""
    found = {}
    suffixes = [".a"] if "-static" in command.words else [".so", ".a"]
    folders = command.folders("-L")
    for index, word in enumerate(command.words):
        paths = [] if word.startswith("-") else [command.path(word)]
        if word.startswith("-Wl,") and word.endswith(("-Bstatic", "-Bdynamic")):
            suffixes = [".a"] if word.endswith("-Bstatic") else [".so", ".a"]
        elif word.startswith("-l"):
            names = [word[3:]] if word[2:3] == ":" else [f"lib{word[2:]}{s}" for s in suffixes]
            paths = [os.path.join(folder, name) for folder in folders for name in names]
        for path in paths:
            if os.path.isfile(path) or find(path):
                found[index] = path
                break
    return found


def _without_language(words: List[str]) -> List[str]:
    """-x would make the linker's driver take objects for sources."""
    return [
        w for before, w in zip(["", *words], words) if not w.startswith("-x") and before != "-x"
    ]


def _archive(step: Step, find: Find, linked: Optional[Set[str]]) -> Archive:
    members: List[Union[Compile, str]] = []
    for path in step.inputs:
        member = find(path)
        if not member or member.kind != "object":
            members.append(path)
            continue
        source = member.inputs[0]
        if linked is None or os.path.basename(source) in linked or not source_language(source):
            members.append(_compile(member, parse(member), source))
    return Archive(os.path.basename(step.target), members)


def plan(step: Step, find: Find, linked: Set[str], within: Tuple[str, ...] = ()) -> Link:
    """`linked` names the sources of an earlier build. If this program's own are among them, the
    members of archives that are not among them are left out."""
    whole = parse(step)
    is_mixed = any(map(source_language, step.inputs))  # one command compiles and links
    command = whole._replace(words=_without_language(whole.words)) if is_mixed else whole
    inputs = _inputs(command, find)
    steps = {index: find(path) for index, path in inputs.items()}
    objects, archives, shared, others = {}, {}, {}, []
    for index, path in inputs.items():
        made = steps[index]
        if made and made.kind == "object":
            objects[index] = _compile(made, parse(made), made.inputs[0])
        elif path in step.inputs and source_language(path):
            rest = {command.words[each] for each in inputs if inputs[each] in step.inputs}
            words = [word for word in whole.words if word not in rest] + [
                "-c",
                command.words[index],
            ]
            language = source_language(path) if whole.language == "c" else whole.language
            objects[index] = _compile(step, whole._replace(words=words, language=language), path)
    is_known = any(os.path.basename(each.source) in linked for each in objects.values())
    is_partial = False
    for index, made in steps.items():
        if made and made.kind == "archive":
            archives[index] = _archive(made, find, linked if is_known else None)
            is_partial = is_partial or len(archives[index].members) < len(made.inputs)
        elif made and made.kind == "shared" and made.target not in (*within, step.target):
            shared[index] = plan(made, find, set(), (*within, step.target))
        elif index not in objects:
            others.append(inputs[index])
    name = os.path.basename(step.target)
    return Link(name, step.target, command, objects, archives, shared, others, is_partial)
