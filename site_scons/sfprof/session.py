"""The order of the tool's work, before and after a build that is profiled or cleaned."""

from typing import TYPE_CHECKING, Any, Callable, Iterable, List, Optional, Tuple

import SCons.Script

from .base import checkout, home, invocation, private
from .base.flow_calls import calls
from .base.nodes import Node, derived_files
from .counting import instrument
from .counting.counted import CountedBuilds
from .flows.workflow import Workflow, remove_empty_folders
from .profiles import request

if TYPE_CHECKING:
    from .flows.from_tree import FromTree
    from .flows.rooflines import Rooflines
    from .profiles.targets import ProfileTargets


def _plan_counted_builds(
    workflow: Optional[Workflow], profiles: List["ProfileTargets"]
) -> CountedBuilds:
    files = derived_files()
    builds = CountedBuilds(files)
    flows = (
        {flow: builds.programs_of(node) for node, flow in workflow.flows.items()}
        if workflow
        else {}
    )
    runs = {profile: builds.programs_of(profile.run.manifest) for profile in profiles}
    for flow, programs in flows.items():
        builds.protect([flow.node, *programs])
    for profile, programs in runs.items():
        builds.protect([profile.run.manifest, *programs] if profile.is_result else [])
    builds.protect_other_results(files)
    for flow, programs in flows.items():
        flow.substitutes = builds.substitutes(flow.node, programs)
    for profile, programs in runs.items():
        profile.run.substitutes = builds.substitutes(profile.run.manifest, programs)
    builds.add_named_programs()
    return builds


def _from_tree() -> Optional["FromTree"]:
    tree = invocation.source_tree()
    if not (tree and invocation.profiling() and invocation.building()):
        return None
    from .flows.from_tree import FromTree  # most builds are spared the import

    return FromTree(tree)


def _rooflines() -> Optional["Rooflines"]:
    is_wanted = invocation.roofline() or any(each.profile.roofline for each in request.declared)
    if not (is_wanted and invocation.building()):
        return None
    from .flows.rooflines import Rooflines  # most builds are spared the import

    return Rooflines()


def _clean_ledger() -> None:
    from .rebuild import ledger

    if not SCons.Script.GetOption("no_exec") and not SCons.Script.COMMAND_LINE_TARGETS:
        ledger.remove()


def run(build: Callable[[], Any], also: Iterable[Node] = ()) -> Tuple[Any, Optional[Workflow]]:
    """Gives what `build` does, and the workflow if its Flows are recorded."""
    recording = invocation.recording()
    if recording or request.declared:
        invocation.check_not_interactive()
    # Taken now, because a Profile() that is split passes through Flow below.
    flows = [list(call.made) for call in calls if call.made]
    profiles = []
    from_tree, rooflines = _from_tree(), _rooflines()
    for declaration in request.pending():
        from .profiles.targets import ProfileTargets  # a plain workflow is spared the import

        profiles.append(ProfileTargets(declaration))
        if from_tree:
            from_tree.add_profile(declaration, profiles[-1].run)
        if rooflines and (declaration.profile.roofline or invocation.roofline()):
            rooflines.add_profile(declaration, profiles[-1])
    workflow = Workflow(flows, profiles, also) if recording and (flows or profiles) else None
    if workflow and rooflines and invocation.roofline():
        workflow.complete = rooflines.measure_flows
    builds = _plan_counted_builds(workflow, profiles) if invocation.profiling() else None
    instrument.apply(derived_files(), builds.plain if builds else set())
    if invocation.building() and (recording or profiles):
        checkout.bring_up_to_date()
    if from_tree:
        from_tree.renew_profiles()
    for profile in profiles:
        profile.run.renew_if_made_otherwise()
        home.depend_on_analyzer(profile.reports)
    try:
        built = workflow.build(build) if workflow else build()
        if from_tree and workflow and not private.build_failed():
            from_tree.record_flows(workflow.flows, [] if profiles else flows)
        return built, workflow
    finally:
        if from_tree:
            from_tree.finish()
        for profile in profiles:
            profile.finish()
        try:
            if workflow:
                workflow.finish()
        finally:
            if recording and invocation.cleaning():
                _clean_ledger()
            if builds:
                builds.finish()
                if invocation.building() or invocation.cleaning():
                    remove_empty_folders()
