"""Every use of SCons's private parts. They hold from SCons 3.1.2 to 4.10."""

import heapq
import itertools
from typing import Any, Callable, Dict, List, Tuple

import SCons
import SCons.Environment
import SCons.Platform.posix
import SCons.SConf
import SCons.Script.Main
import SCons.Taskmaster

from .invocation import Stop


def _part(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        raise Stop(f"SCons {SCons.__version__} lacks {name}, which sfprof needs") from None


def around_build(wrapper: Callable[[Callable[[], Any]], Any]) -> None:
    """There is no public hook between reading the SConstructs and building."""
    build = _part(SCons.Script.Main, "_build_targets")
    SCons.Script.Main._build_targets = lambda *args: wrapper(lambda: build(*args))


def load_usual_site_folders(top: str) -> None:
    _part(SCons.Script.Main, "_load_all_site_scons_dirs")(top)


def build_failed() -> bool:
    return bool(_part(SCons.Script.Main, "this_build_status"))


def around_task(step: str, wrapper: Callable[[Any, Callable[[], Any]], Any]) -> None:
    """Gives the wrapper each task, and its step: make_ready or execute."""
    task = _part(SCons.Script.Main, "BuildTask")
    usual = _part(task, step)
    setattr(task, step, lambda this: wrapper(this, lambda: usual(this)))


def is_configuring() -> bool:
    return bool(_part(SCons.SConf, "sconf_global"))


def add_overrides(executor: Any, variables: Dict[str, Any]) -> None:
    executor.overridelist = [*_part(executor, "overridelist"), variables]
    executor.cleanup()


def cleaned_with(node: Any) -> List[Any]:
    """What Clean() has added to a target."""
    return list(_part(SCons.Environment, "CleanTargets").get(node, []))


def is_usual_spawn(spawn: Any) -> bool:
    return spawn is _part(SCons.Platform.posix, "subprocess_spawn")


def stored_build_info(node: Any) -> Any:
    """From the signature file. Raises KeyError for a target that was never made."""
    return _part(node.dir, "sconsign")().get_entry(node.name).binfo


def start_most_urgent_first(urgency: Dict[Any, float]) -> None:
    """Among the targets that are ready. SCons would take the last one that became so."""
    usual = _part(SCons.Taskmaster, "Taskmaster")
    _part(usual, "find_next_candidate")
    waiting: List[Tuple[float, int, Any]] = []
    numbers = itertools.count()

    class Taskmaster(usual):  # type: ignore[misc,valid-type]
        def __init__(self, targets: List[Any], *args: Any, **keywords: Any) -> None:
            targets = sorted(targets, key=lambda node: -urgency.get(node, 0))
            super().__init__(targets, *args, **keywords)

        def find_next_candidate(self) -> Any:
            stack, unseen = _part(self, "candidates"), _part(self, "top_targets_left")
            while stack and stack[-1] in urgency:
                heapq.heappush(waiting, (-urgency[stack[-1]], next(numbers), stack.pop()))
            rival = urgency.get(unseen[-1], 0) if unseen else 0
            if waiting and not stack and -waiting[0][0] >= rival:
                return heapq.heappop(waiting)[2]
            return super().find_next_candidate()

        def no_next_candidate(self) -> Any:
            self.candidates += [node for _, _, node in waiting]
            waiting.clear()
            return super().no_next_candidate()

    SCons.Taskmaster.Taskmaster = Taskmaster
