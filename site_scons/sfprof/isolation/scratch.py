"""Scratch folders, under profile/.aside/. One that outlives its build is cleared by the next."""

import contextlib
import fcntl
import os
import shutil
import threading

PROFILE = "profile"
ROOT = os.path.join(PROFILE, ".aside")
# That of a folder for binaries, on the disk of the project's DATAPATH.
DATA_PREFIX = ".sfprof-aside-"

# Until a new folder is locked, another job of this build would take it for a leftover.
_making = threading.Lock()


class Scratch:
    """It is in use while its lock is held. The lock ends with the process, however that ends."""

    def __init__(self) -> None:
        self.path = os.path.abspath(os.path.join(ROOT, os.urandom(4).hex()))
        with _making:
            os.makedirs(self.path)
            self._lock = _take_lock(self.path)

    def data_folder(self, parent: str) -> str:
        """Makes a part of it elsewhere. The link comes first, so that the part is never lost."""
        folder = os.path.join(parent, DATA_PREFIX + os.path.basename(self.path))
        os.symlink(folder, os.path.join(self.path, "data"))
        os.mkdir(folder)
        return folder

    def remove(self) -> None:
        _remove(self.path)
        os.close(self._lock)


def _take_lock(folder: str) -> int:
    """Raises BlockingIOError if it is held. Some file systems have no locks."""
    descriptor = os.open(os.path.join(folder, "lock"), os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise
    except OSError:
        pass
    return descriptor


def _remove_tree(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    # A command may have left folders that it cannot write to.
    for folder, inner, _ in os.walk(path):
        for each in (os.path.join(folder, name) for name in inner):
            if not os.path.islink(each):
                with contextlib.suppress(OSError):
                    os.chmod(each, 0o700)
    shutil.rmtree(path, ignore_errors=True)


def _remove(folder: str) -> None:
    with contextlib.suppress(OSError):
        data = os.readlink(os.path.join(folder, "data"))
        if os.path.basename(data) == DATA_PREFIX + os.path.basename(folder):
            _remove_tree(data)
    _remove_tree(folder)


def clear_leftovers() -> None:
    """Removes the scratch folders that no running build holds, and what is then empty."""
    if not os.path.isdir(ROOT):
        return
    with _making, contextlib.suppress(OSError):
        for folder in (os.path.join(ROOT, name) for name in os.listdir(ROOT)):
            try:
                os.close(_take_lock(folder))
            except BlockingIOError:
                continue
            except OSError:
                pass  # such as a full disk
            _remove(folder)
        os.rmdir(ROOT)
        os.rmdir(PROFILE)
