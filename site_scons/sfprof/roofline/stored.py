"""The roofline file in a recording's folder. docs/roofline.md specifies it."""

import contextlib
import os


def path(folder: str) -> str:
    return os.path.join(folder, "roofline.json")


def remove(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path(folder))
