"""The small package in tests/scons/tree, installed beside the test's project."""

import shutil
from pathlib import Path

from support.scons import PROGRAMS, scons


class Package:
    """Each of its programs prints 90."""

    def __init__(self, folder):
        self.tree, self.prefix, self.cache = (folder / name for name in ("it's src", "usr", "c c"))
        self.variables = {"PACKAGEROOT": str(self.prefix), "XDG_CACHE_HOME": str(self.cache)}
        shutil.copytree(PROGRAMS.parent / "tree", self.tree)
        scons("-C", self.tree, "install", site=None, env=self.variables)

    def program(self, name):
        return str(self.prefix / "bin" / name)

    def copy(self):
        """Sources that were never built, for a test to edit."""
        tree = Path.cwd().with_name(Path.cwd().name + "-tree")
        shutil.copytree(PROGRAMS.parent / "tree", tree)
        return tree

    def state(self):
        paths = [*self.tree.rglob("*"), *self.prefix.rglob("*")]
        return {path: path.stat().st_mtime_ns for path in paths}
