"""A stand-in for the project, in a scratch folder, through which none of its files can be changed.

The view repeats the project's absolute path under its own root, so that `../` works. Files are
copied, since a command may write to any name that it likes. What is too large to copy is linked
only where a command will read it: programs, a Flow's own sources, and RSF binaries, which get new
names and are found through the copies of their headers.
"""

import collections
import contextlib
import os
import shutil
import time
from typing import List, Optional

from ..base import dataset
from ..base.files import files_under, is_binary_program, is_under
from .scratch import DATA_PREFIX, PROFILE, Scratch
from .watch import Watch

# Files that no command names are copied in case a script reads them, up to these totals.
_MOST_UNNAMED_FILES = 20000
_MOST_UNNAMED_BYTES = 256 << 20
# A Flow's source is copied up to this size.
_LARGEST_COPIED_SOURCE = 16 << 20
_NOT_READ_UNNAMED = ("@", ".vpl", ".o", ".os", ".prof", ".prof.partial", ".git")
# These would send binaries to the project's own folders.
_SETTINGS = (".datapath", ".tmpdatapath")


def free_bytes(folder: str) -> int:
    return shutil.disk_usage(folder).free


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


class View:
    """`datapath` is the project's DATAPATH, and `self.datapath` what takes its place."""

    def __init__(self, top: str, datapath: str) -> None:
        start = time.monotonic()
        self._top = top
        self._scratch = Scratch()
        self._root = os.path.join(self._scratch.path, "root")
        self._links = 0
        self._watch: Optional[Watch] = None
        self.top = self.path(top)
        self.folders = [self._scratch.path]  # all that it takes
        try:
            os.makedirs(self.top)
            os.mkdir(os.path.join(self._scratch.path, "inputs"))
            self.datapath = self._make_datapath(datapath)
            self._add_unnamed()
        except BaseException:
            self.remove()
            raise
        self.seconds_to_make = time.monotonic() - start

    def watch(self) -> Watch:
        """That of its top folder."""
        self._watch = self._watch or Watch(self.top)
        return self._watch

    def remove(self) -> None:
        if self._watch:
            self._watch.close()
        self._scratch.remove()

    def path(self, path: str) -> str:
        """Where an absolute path of the project is in the view."""
        return self._root + path

    def _make_datapath(self, datapath: str) -> str:
        folder, start = os.path.split(datapath)
        real = os.path.abspath(folder)
        os.makedirs(os.path.dirname(self.path(real)), exist_ok=True)
        far = os.path.isabs(folder) or (
            os.path.isdir(real) and os.stat(real).st_dev != os.stat(self._root).st_dev
        )
        if far and not is_under(self._top, real):
            self.folders.append(self._scratch.data_folder(real))
            if os.path.isabs(folder):
                datapath = os.path.join(self.folders[-1], start)
            else:
                os.symlink(self.folders[-1], self.path(real))
        else:
            os.makedirs(self.path(real), exist_ok=True)
            datapath = self.path(datapath) if os.path.isabs(folder) else datapath
        if len(datapath.split()) == 1:  # for a batch job, which may not get the variable
            with open(os.path.join(self.top, ".datapath"), "wb") as stream:
                stream.write(os.fsencode(f"datapath={datapath}\n"))
        return datapath

    def data_folder(self) -> str:
        return os.path.join(self.top, os.path.dirname(self.datapath))

    def _add_unnamed(self) -> None:
        """The files nearest the top come first."""
        files, room = _MOST_UNNAMED_FILES, min(_MOST_UNNAMED_BYTES, free_bytes(self._root) // 4)
        folders, seen = collections.deque([self._top]), set()
        while folders and files > 0:
            folder = folders.popleft()
            real = os.path.realpath(folder)
            if real in seen or not os.access(folder, os.R_OK | os.X_OK):
                continue
            seen.add(real)
            os.makedirs(self.path(folder), exist_ok=True)
            for entry in list(os.scandir(folder))[:files]:
                files -= 1
                if self._is_left_out(entry.path):
                    continue
                if entry.is_dir():
                    folders.append(entry.path)
                elif entry.is_file() and os.access(entry.path, os.R_OK):
                    with contextlib.suppress(FileNotFoundError):  # the build may be running
                        room -= self._add_file(entry.path, room, link_larger=False)

    def _is_left_out(self, path: str) -> bool:
        name = os.path.basename(path)
        return (
            name.endswith(_NOT_READ_UNNAMED)
            or name.startswith((".sconsign", DATA_PREFIX))
            or path == os.path.join(self._top, PROFILE)
        )

    def _add_file(self, path: str, largest: int, link_larger: bool) -> int:
        """Gives the bytes that it copied."""
        if os.path.basename(path) in _SETTINGS:
            return 0
        size = os.path.getsize(path)
        # A recording names a program by its real path, which must outlast the view.
        if is_binary_program(path) or (size > largest and link_larger):
            os.symlink(os.path.realpath(path), self.path(path))
            return 0
        if size > largest:
            return 0
        shutil.copy2(path, self.path(path))
        binary = dataset.binary_of(path, self._top)
        if binary:
            self._redirect(self.path(path), binary)
        return size

    def _redirect(self, header: str, binary: str) -> None:
        """So that sfrm or sfmv takes a link, and not the binary. The last in= wins."""
        self._links += 1
        link = os.path.join(self._scratch.path, "inputs", f"{self._links}@")
        os.symlink(os.path.realpath(binary), link)
        os.chmod(header, os.stat(header).st_mode | 0o200)
        with open(header, "ab") as stream:
            stream.write(os.fsencode(f'\n\tin="{link}"\n'))

    def add(self, path: str, is_source: bool = False, instead: Optional[str] = None) -> None:
        """Puts a file or folder of the project in afresh, or another program in its place."""
        self.clear(path)
        if instead:
            os.symlink(instead, self.path(path))
            return
        if os.path.isdir(path):
            os.mkdir(self.path(path))
        for each in files_under(path):
            os.makedirs(os.path.dirname(self.path(each)), exist_ok=True)
            largest = _LARGEST_COPIED_SOURCE if is_source else os.path.getsize(each)
            self._add_file(each, largest, link_larger=True)

    def clear(self, path: str) -> None:
        """Leaves nothing at a path, but its folder."""
        os.makedirs(os.path.dirname(self.path(path)), exist_ok=True)
        _remove(self.path(path))

    def drop_outputs(self, targets: List[str]) -> None:
        """Deletes what a command made, and puts the project's headers back for later commands."""
        for target in targets:
            binary = dataset.binary_of(self.path(target), self.top)
            is_ours = binary and any(is_under(binary, folder) for folder in self.folders)
            if binary and is_ours and not os.path.islink(binary):
                os.unlink(binary)
            self.clear(target)
            if os.path.isfile(target) and not self._is_left_out(target):
                self._add_file(target, 1 << 20, link_larger=False)
