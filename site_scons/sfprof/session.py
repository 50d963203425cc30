"""The order of the tool's work, before and after a build that is profiled or cleaned."""

from typing import Any, Callable, List

from . import home, instrument, invocation, request
from .nodes import Node, derived_files
from .workflow import Workflow


def run(build: Callable[[], Any], flows: List[List[Node]]) -> Any:
    invocation.check_not_interactive()
    # Taken now, because a Profile() that is split passes through Flow below.
    flows = [list(group) for group in flows if group]
    profiles = []
    for declaration in request.pending():
        from .targets import ProfileTargets  # a plain workflow is spared the import

        profiles.append(ProfileTargets(declaration))
    files = derived_files()
    instrument.apply(files)
    workflow = Workflow(flows, profiles) if invocation.profiling() and (flows or profiles) else None
    if invocation.building() and (invocation.profiling() or profiles):
        home.bring_up_to_date()
    for profile in profiles:
        home.depend_on_analyzer(profile.reports)
    try:
        return build()
    finally:
        for profile in profiles:
            profile.finish()
        if workflow:
            workflow.finish()
