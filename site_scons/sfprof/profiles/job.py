"""The shell command behind one Profile(): what Flow would have run, as a single script."""

import re
import shlex
from typing import Any, Callable, Dict, List, NamedTuple

import SCons.Subst

from ..base import dataset, shell
from ..base.nodes import Env, Node
from ..isolation import aside
from ..isolation.aside import Piece
from .programs import Programs
from .request import Declaration

_DISCARDED = "sfprof-discarded"
_TO_TARGET = re.compile(r"> \$(TARGET\b|\{TARGET\.abspath\})")


class Job(NamedTuple):
    env: Env
    pieces: List[Piece]  # under -j, a Flow with split= has several
    verbatim: Dict[str, Any]  # what each placeholder stands for: a word, or a program's node
    outputs: List[Node]  # the targets of the Flow, as opposed to those between its pieces

    def made(self) -> List[Node]:
        return [target for piece in self.pieces for target in piece.targets]

    def inputs(self) -> List[Node]:
        used = [source for piece in self.pieces for source in piece.sources]
        used += [program for program in self.verbatim.values() if not isinstance(program, str)]
        made = set(self.made())
        return [node for node in dict.fromkeys(used) if node not in made]

    def into_scratch(self, targets: List[Node], stem: str) -> "Job":
        """Renames targets. An RSF program names its binary only for a header in its own folder."""
        stem = re.sub("^-", "_", re.sub(r"\W", "-", stem))
        names = (f"{stem}-scratch{at}{node.get_suffix()}" for at, node in enumerate(targets))
        files = dict(zip(targets, map(self.env.fs.Top.File, names)))

        def each(nodes: List[Node]) -> List[Node]:
            return [files.get(node, node) for node in nodes]

        pieces = [Piece(each(old.targets), each(old.sources), old.command) for old in self.pieces]
        return Job(self.env, pieces, self.verbatim, each(self.outputs))

    def discarding(self) -> "Job":
        """Sends the first output to /dev/null, unless the command needs a file for it."""
        first, *others = self.pieces
        command = _TO_TARGET.sub("> /dev/null", first.command)
        if others or re.search(r"TARGET\b|TARGETS(?!\[[1-9])", command):
            return self
        return self._replace(pieces=[first._replace(command=command)])

    def signature(self) -> str:
        commands = [
            self.env.subst_target_source(command, SCons.Subst.SUBST_SIG, targets, sources)
            for targets, sources, command in self.pieces
        ]
        return repr([*commands, *map(str, self.verbatim.values())])

    def _text(self, piece: Piece) -> str:
        text = shell.expand(self.env, piece.command, piece.targets, piece.sources)
        for placeholder, value in self.verbatim.items():
            word = value if isinstance(value, str) else value.get_abspath()
            text = text.replace(placeholder, shlex.quote(word))
        return text

    def brief(self, command: str) -> str:
        """A command as the user wrote it, on one line."""
        for placeholder, value in self.verbatim.items():
            command = command.replace(placeholder, str(value))
        return " ".join(command.split())

    def script(self, texts: List[str]) -> str:
        """Runs the pieces in waves, each wave's side by side."""
        if len(texts) == 1:
            return texts[0]
        waves: List[List[str]] = []
        after: Dict[Node, int] = {}
        for piece, text in zip(self.pieces, texts):
            wave = max((after.get(source, 0) for source in piece.sources), default=0)
            after.update(dict.fromkeys(piece.targets, wave + 1))
            if wave == len(waves):
                waves.append([])
            waves[wave].append(f'({text}) & started="$started $!"; ')
        wait = "for job in $started; do wait $job || status=$?; done; (exit $status) || exit"
        return "; ".join(f"started= status=0; {''.join(wave)}{wait}" for wave in waves)

    def texts(self) -> List[str]:
        return [self._text(piece) for piece in self.pieces]

    def command(self) -> aside.Command:
        return aside.Command(self.env, self.pieces, self._text, self.outputs, self.inputs())

    def recorded(self, texts: List[str], record: List[str], variables: Dict[str, str]) -> str:
        """The script under `sfprof record`, which goes with any piece that runs elsewhere."""

        def wrap(text: str, elsewhere: bool) -> str:
            return shell.join(shell.recorded(self.env, text, record, elsewhere, variables))

        away = [shell.runs_elsewhere(piece.command) for piece in self.pieces]
        script = self.script([wrap(text, True) if far else text for text, far in zip(texts, away)])
        return script if all(away) else wrap(script, False)

    def remove(self, keep: List[Node], since: float) -> None:
        """Removes what the job has made since a time, binaries too."""
        inputs = [str(node) for node in self.inputs()]
        for node in self.made():
            if node not in keep:
                dataset.remove(node.get_abspath(), since, inputs)


def compose(env: Env, declare: Callable[[], Any], stand_in: Node) -> List[Piece]:
    """Has Flow compose its commands, and takes them instead of letting them become targets.

    Flow attaches what is to be cleaned, such as binaries, to the stand-in.
    """
    pieces: List[Piece] = []

    def command(targets: Any, sources: Any, text: str) -> List[Node]:
        made, used = (env.arg2nodes(files, env.fs.Entry) for files in (targets, sources))
        pieces.append(Piece(made, used, text))
        return [stand_in]

    env.Command = command
    try:
        declare()
    finally:
        del env.Command
    return pieces


def capture(declaration: Declaration, programs: Programs, stand_in: Node) -> Job:
    env = declaration.env
    names = [name or _DISCARDED for name in declaration.outputs]
    pieces = compose(env, lambda: declaration.make(names, programs.command), stand_in)
    made = [target for piece in pieces for target in piece.targets]
    # Whole or split, a Flow declares its own targets last, and in order.
    return Job(env, pieces, programs.verbatim, made[-len(names) :])
