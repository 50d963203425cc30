"""Compiles one source, unless the cache holds the object for that command and all that it read."""

import contextlib
import os
import re
import time
from typing import List

from . import cache
from .cache import BuildFailure
from .command import Command
from .edits import REMARKS

_INCLUDE = re.compile(rb"""(?im)^[ \t]*#?[ \t]*include[ \t]*["'<]([^"'>\n]+)""")
_USE = re.compile(rb"(?im)(?:^|;)[ \t]*use\b[ \t]*(?:,[ \t]*\w+[ \t]*)?(?:::)?[ \t]*(\w+)")
# Options that write beside the original object, or that would clash with ours.
_WRITES_ALONE = r"-M(M?D|P)|-save-temps.*|-gsplit-dwarf|-Wp,-MM?D,.*|-M[FTQ].+|-fopt-info.*=[^@]*"
_WRITES_NEXT = ("-MF", "-MT", "-MQ")


def included(path: str) -> List[str]:
    """The names in a file's include lines, whatever conditions surround them."""
    with contextlib.suppress(OSError), open(path, "rb") as stream:
        return [os.fsdecode(name) for name in _INCLUDE.findall(stream.read())]
    return []


def _search_path(command: Command, source: str) -> List[str]:
    given = command.folders("-I", "-iquote", "-isystem", "-J", "-module")
    return [os.path.dirname(source), command.folder, *given]


def _scanned(command: Command, source: str) -> List[str]:
    """What a compiler that cannot list it may have read."""
    found = [source]
    for path in found:
        names = included(path)
        if command.language == "fortran" and not path.endswith(".mod"):
            with open(path, "rb") as stream:
                names += [f"{name.decode().lower()}.mod" for name in _USE.findall(stream.read())]
        folders = [os.path.dirname(path), *_search_path(command, source)]
        for each in (os.path.normpath(os.path.join(f, name)) for name in names for f in folders):
            if each not in found and os.path.isfile(each):
                found.append(each)
    return found


def _listed(command: Command, rule: str) -> List[str]:
    """The files in the rule for make that -MD wrote."""
    with open(rule, "rb") as stream:
        text = os.fsdecode(stream.read()).replace("\\\n", " ").partition(":")[2]
    names = re.findall(r"(?:\\[ #]|\S)+", text)
    plain = (re.sub(r"\\([ #])", r"\1", name).replace("$$", "$") for name in names)
    return [os.path.join(command.folder, name) for name in plain]


def _redirected(command: Command, scratch: str) -> Command:
    """It writes nothing where it runs. Fortran reads the modules of the original build."""
    words = []
    for previous, word in zip(["", *command.words], command.words):
        if word in _WRITES_NEXT or previous in _WRITES_NEXT or re.fullmatch(_WRITES_ALONE, word):
            continue
        words.append(re.sub(r"^(-J|-module$)", "-I", word))
    family = command.family()
    if command.language == "fortran":
        words += ["-J" if family == "gcc" else "-module", scratch]
    # Under -Werror, a warning that the new flags bring would stop the build.
    return command._replace(words=words + ["-w"] * (family in ("gcc", "clang")))


def compile_to(command: Command, source: str, target: str) -> List[str]:
    """Gives the files that it read."""
    can_list = command.language != "fortran" and command.family() in ("gcc", "clang")
    with cache.work() as scratch:
        rule = os.path.join(scratch, "rule")
        listing = ["-MD", "-MF", rule, "-MT", "object"] if can_list else []
        doing = f"compiling {os.path.basename(source)}"
        _redirected(command, scratch).plus(*listing).make(target, doing)
        return _listed(command, rule) if os.path.exists(rule) else _scanned(command, source)


def _cached(command: Command, source: str, read: List[str], key: str) -> str:
    """Where the object belongs. A new header may hide one that was read, so those count too."""
    names = {os.path.basename(path) for path in read}
    folders = filter(os.path.isdir, _search_path(command, source))
    present = [sorted(names.intersection(os.listdir(folder))) for folder in folders]
    name = cache.key(key, read, [cache.digest(path) for path in read], present)
    return os.path.join(cache.root(), "objects", name + ".o")


def compiled(command: Command, source: str) -> str:
    """The object, in the cache."""
    key = cache.key(command.identity())
    record = os.path.join(cache.folder("objects"), key + ".json")
    read = cache.load(record)
    path = _cached(command, source, read, key) if read else ""
    if os.path.exists(path):
        return path
    # GCC appends to the file, and takes what follows = for its name.
    remarks = os.path.join(cache.folder("objects"), os.urandom(12).hex() + ".vec")
    kept = (word for word in command.words if REMARKS not in word or "=" not in remarks)
    whole = command._replace(words=[word.replace(REMARKS, remarks) for word in kept])
    with cache.work() as scratch:
        made, start = os.path.join(scratch, "object.o"), os.stat(scratch).st_ctime
        read = compile_to(whole, source, made)
        path = _cached(command, source, read, key)
        for each in filter(os.path.exists, read):
            if start < os.stat(each).st_ctime <= time.time():
                raise BuildFailure(f"{each} changed while it was being compiled")
        os.replace(made, path)
    cache.store(record, read)
    return path
