"""Profile-guided optimisation: an instrumented build, a run of it, and a build with its profile."""

import glob
import os
from typing import Callable, List

from . import cache, objects
from .cache import BuildFailure
from .command import Command
from .edits import Edit
from .plan import Link
from .replay import Compiler, Replay


class Training:
    """All but the last link stays in `folder`, so no other training can disturb it.

    GCC writes each profile beside its object, and knows static functions by that object's path.
    So both builds give a source the same object, and neither uses the cache of objects.
    """

    def __init__(self, link: Link, edit: Edit, folder: str) -> None:
        self._linker = edit(link.command, True)
        self._family = self._linker.family()
        if self._family not in ("gcc", "clang"):
            raise BuildFailure(
                f"profile-guided optimisation needs GCC or clang, not {self._linker.driver}"
            )
        self._edit, self._folder = edit, folder
        self.profiles = os.path.join(folder, "profiles")
        os.mkdir(self.profiles)

    def _replay(self, flags: List[str], products: str) -> Replay:
        def edit(command: Command, links: bool) -> Command:
            command = self._edit(command, links)
            # The link brings the library that writes profiles for one family only.
            return command.plus(*flags) if command.family() == self._family else command

        return Replay(edit, self._compiler(flags), products)

    def _compiler(self, flags: List[str]) -> Compiler:
        def compile_beside_profile(command: Command, source: str) -> str:
            own = [word for word in command.words if word not in flags]
            target = os.path.join(self.profiles, cache.key(command.folder, own) + ".o")
            objects.compile_to(command, source, target)
            return target

        return compile_beside_profile

    def instrumented(self) -> Replay:
        where = f"={self.profiles}" if self._family == "clang" else ""
        return self._replay([f"-fprofile-generate{where}"], self._folder)

    def optimised(self, link: Link, run: Callable[[], None]) -> str:
        run()
        suffix = "profraw" if self._family == "clang" else "gcda"
        written = glob.glob(f"{glob.escape(self.profiles)}/*.{suffix}")
        if not any(map(os.path.getsize, written)):
            raise BuildFailure(f"{link.name} wrote no profile: it did not run, or did not exit")
        # Threads lose some counts, which GCC would take for a damaged profile.
        flags = ["-fprofile-use", "-fprofile-correction"]
        if self._family == "gcc" and int(self._linker.ask("-dumpversion").split(".")[0]) >= 10:
            # Or code that only other Flows reach would be optimised for size.
            flags.append("-fprofile-partial-training")
        if self._family == "clang":
            merged = os.path.join(self._folder, "merged.profdata")
            tool = self._linker.ask("-print-prog-name=llvm-profdata")
            self._linker.run([tool, "merge", "-o", merged, *written], "merging the profiles")
            flags = [f"-fprofile-use={merged}"]
        return self._replay(flags, cache.folder("programs")).make(link)
