"""Carries out a plan: compiles on all cores, then archives and links."""

import concurrent.futures
import os
import re
import shutil
from typing import Callable, Dict, List

from ..base import machine
from . import cache
from .command import Command
from .edits import Edit
from .plan import Compile, Link

# Takes an edited command and its source, and gives the object.
Compiler = Callable[[Command, str], str]


def _archiver(link: Command) -> List[str]:
    """For link-time optimisation, the index of an archive must be made with the compiler's help."""
    if any(word.startswith("-flto") for word in link.words):
        if link.family() == "clang":
            return [link.ask("-print-prog-name=llvm-ar")]
        plugin = link.ask("-print-file-name=liblto_plugin.so")
        if os.path.isfile(plugin):
            return ["ar", "--plugin", plugin]
    return ["ar"]


def _search_flags(link: Link, libraries: List[str]) -> List[str]:
    """For the loader: the new libraries come first, and $ORIGIN still leads to the others."""
    folders = [os.path.dirname(library) for library in libraries]
    rests = re.findall(r"\$\{?ORIGIN\}?([^\s:,]*)", " ".join(link.command.words))
    folders += [os.path.dirname(link.original) + rest for rest in rests]
    return [word for folder in folders for word in ("-Xlinker", "-rpath", "-Xlinker", folder)]


def _identity(each: Compile) -> str:
    return cache.key(each)


class Replay:
    """Puts what it links into folders under `products`."""

    def __init__(self, edit: Edit, compiler: Compiler, products: str) -> None:
        self._edit, self._compiler, self._products = edit, compiler, products
        self._objects: Dict[str, str] = {}

    def make(self, link: Link) -> str:
        wanted = {_identity(each): each for each in link.compiles()}
        with concurrent.futures.ThreadPoolExecutor(machine.usable().cores) as cores:
            jobs = {
                identity: cores.submit(self._compiler, self._edit(each.command, False), each.source)
                for identity, each in wanted.items()
            }
            try:
                self._objects = {identity: job.result() for identity, job in jobs.items()}
            finally:
                for job in jobs.values():
                    job.cancel()
        return self._link(link)

    def _link(self, link: Link) -> str:
        shared = {index: self._link(library) for index, library in link.shared.items()}
        files = {index: self._objects[_identity(each)] for index, each in link.objects.items()}
        members = {
            index: [m if isinstance(m, str) else self._objects[_identity(m)] for m in each.members]
            for index, each in link.archives.items()
        }
        read = [*files.values(), *(path for each in members.values() for path in each)]
        command = self._edit(link.command, True)
        digests = [cache.digest(path) for path in (*read, *link.others)]
        folder = os.path.join(
            self._products, cache.key(link.name, link.original, command.identity(), digests, shared)
        )
        product = os.path.join(folder, link.name)
        if os.path.exists(product):
            return product
        with cache.work() as scratch:
            for index, paths in members.items():
                files[index] = os.path.join(scratch, f"{index}-{link.archives[index].name}")
                command.run([*_archiver(command), "qcs", files[index], *paths], "archiving")
            replaced = {**files, **shared}
            words = [replaced.get(index, word) for index, word in enumerate(link.command.words)]
            words = _search_flags(link, list(shared.values())) + words
            command = self._edit(link.command._replace(words=words), True)
            if shared:  # or LD_LIBRARY_PATH would find the originals
                command = command.plus("-Wl,--disable-new-dtags")
            made = os.path.join(scratch, "made")
            os.mkdir(made)
            command.make(os.path.join(made, link.name), f"linking {link.name}")
            for soname in re.findall(r"-Wl,(?:\S*,)?(?:-soname|-h)[=,]([^\s,/]+)", " ".join(words)):
                if not os.path.lexists(os.path.join(made, soname)):
                    os.symlink(link.name, os.path.join(made, soname))
            _publish(made, folder, product)
        return product


def _publish(made: str, folder: str, product: str) -> None:
    """Another build may have got there first, and its program may be running."""
    try:
        os.rename(made, folder)
    except OSError:
        if not os.path.exists(product):  # the file was deleted from its folder
            shutil.rmtree(folder)
            os.rename(made, folder)
