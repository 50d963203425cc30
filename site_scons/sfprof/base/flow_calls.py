"""The calls of Flow that the SConstructs made."""

from typing import Any, Callable, Dict, List, NamedTuple

from .nodes import Env, Node


class FlowCall(NamedTuple):
    project: Env
    flow: Callable[..., Any]  # the project's own Flow, which takes the project and `arguments`
    arguments: Dict[str, Any]  # by name, with only those that were given
    made: List[Node]  # its targets, and those of the pieces that it was split into

    def is_cut_by_jobs(self) -> bool:
        """Whether Madagascar cuts it into as many pieces as -j says, which may change its data."""
        split = self.arguments.get("split")
        return bool(
            split
            and hasattr(self.project, "jobs")
            and list(split)[1:2] not in (["omp"], ["mpi"])
            and self.arguments.get("rsfflow", 1)
            and self.arguments["source"]
        )


calls: List[FlowCall] = []
