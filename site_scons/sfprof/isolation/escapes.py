"""Whether a command may write outside the scratch folder that it is run in."""

import os
import re
from typing import Dict, List, Optional

from ..base import shell
from ..base.files import files_under, is_binary_program, is_script, is_under

# Madagascar's parameters that say where a binary goes.
_DESTINATION = re.compile(r"(?:--out|out|datapath)=[/~$]")
# Its parameters that name a file which is only read.
_READ = ("par=", "batchfile=")
_SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/proc", "/sys", "/dev")
_LARGEST_SCRIPT = 1 << 20
_SCRIPT_SUFFIXES = (".sh", ".csh", ".py", ".pl", ".m", ".jl")


def in_command_as_written(command: str, targets: List[str], datapath: str) -> Optional[str]:
    """Takes a command before its expansion, where the paths are those that the user spelled out."""
    # Flow adds this itself, for a target in a subfolder.
    command = re.sub(rf" --out={re.escape(datapath)}/?\$\{{TARGET(\.abspath)?\}}@", "", command)
    for word in shell.words(command):
        if _DESTINATION.match(word) and not re.search(r"=\$\{?(TARGET|\$\{?DATAPATH)", word):
            return f"{word} sends its data outside a scratch folder"
        for value in shell.values(word):
            if os.path.isabs(value) and os.path.normpath(value) in targets:
                return f"it spells out the path of its target, {value}"
    return None


def _expanded(value: str, variables: Dict[str, str]) -> str:
    value = re.sub(r"^~(?=/|$)", "$HOME", value)
    return re.sub(r"\$\{?(\w+)\}?", lambda name: variables.get(name.group(1), ""), value)


def _is_program(path: str) -> bool:
    return is_script(path) or is_binary_program(path)


def _could_write(path: str) -> bool:
    real = os.path.realpath(path)
    if real == "/" or any(is_under(real, folder) for folder in _SYSTEM):
        return is_under(real, "/dev/shm")
    if os.path.exists(path):
        return os.access(path, os.W_OK) and not _is_program(path)
    if _is_program(path.split()[0]):  # a command, as in sfbatch's exe=; its words are judged too
        return False
    return os.path.dirname(real) != "/" and os.access(os.path.dirname(real), os.W_OK)


def in_command(
    text: str, variables: Dict[str, str], scratch: List[str], sources: List[str]
) -> Optional[str]:
    """Takes shell text whose paths into the project have been sent to the `scratch` folders."""
    previous = ""
    for word in shell.words(text):
        is_read = previous == "<" or word.startswith(_READ)
        for value in [] if is_read else shell.values(word):
            path = os.path.normpath(_expanded(value, variables))
            if not os.path.isabs(path) or any(is_under(path, folder) for folder in scratch):
                continue
            if (previous.startswith(">") or path not in sources) and _could_write(path):
                return f"it may write to {path}, which is not among its sources"
        previous = word
    return None


def in_scripts(paths: List[str], folders: List[str]) -> Optional[str]:
    """Takes the files that a command names, and the project's folders."""
    mention = re.compile(
        b"|".join(re.escape(os.fsencode(each)) + rb"(?![\w.-])" for each in folders)
    )
    for path in (each for named in paths for each in files_under(named)):
        if os.path.getsize(path) > _LARGEST_SCRIPT:
            continue
        with open(path, "rb") as stream:
            text = stream.read()
        is_code = text.startswith(b"#!") or path.endswith(_SCRIPT_SUFFIXES)
        found = is_code and mention.search(re.sub(rb"(?m)^\s*#.*", b"", text))
        if found:
            folder = os.fsdecode(found.group())
            return f"{os.path.relpath(path)} spells out {folder}, and may write there"
    return None
