"""Where the tool enters SCons: at each new environment, at each Flow, and around the build.

While SConstructs are read the tool only takes notes. It acts once they are all read, when every
target is known and no variable can be overwritten. Modules are imported as they are needed, so
that a build which is not profiled pays nothing.
"""

import atexit
import functools
import os
import sys
from typing import Any, Callable, Dict

import SCons.Environment
import SCons.Node.FS
import SCons.Script
import SCons.Tool
import SCons.Variables

from .base import invocation, private
from .base.flow_calls import FlowCall, calls
from .base.nodes import Env
from .isolation import scratch
from .profiles import request

_active = False
_flow_depth = 0


def activate() -> None:
    """Installs the hooks, once."""
    global _active
    if _active:
        return
    _active = True
    SCons.Tool.DefaultToolpath.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    SCons.Script.Profile = request.Profile
    SCons.Environment.Base.Profile = request.builder
    _hook_environments()
    _hook_saving()
    private.around_build(_build)
    if SCons.Script.GetOption("help"):
        atexit.register(_help)  # Help() would take the place of SCons's own


def activate_site(site_init: str) -> Dict[str, Any]:
    """Activates from a site folder, and gives the names that SConstructs are to see.

    --site-dir displaces the usual site folders, so they are loaded here.
    """
    first = not _active
    activate()
    top = SCons.Node.FS.get_default_fs().SConstruct_dir.get_abspath()
    given = SCons.Script.GetOption("site_dir")
    if first and given and os.path.samefile(os.path.join(top, given), os.path.dirname(site_init)):
        private.load_usual_site_folders(top)
    return {name: value for name, value in vars(SCons.Script).items() if name[:2] != "__"}


def adopt(env: Env) -> None:
    """Prepares one environment."""
    projects = [
        kind
        for kind in type(env).__mro__
        if kind.__name__ == "Project" and kind.__module__ in ("rsf.proj", "sfprof.project")
    ]
    for kind in projects:
        _hook_flow(kind)
    # A project may copy CC into a Flow's command, whose signature must not change.
    if invocation.profiling() and not projects:
        from .base import variables

        variables.mark(env)


def _hook_environments() -> None:
    initialise = SCons.Environment.Base.__init__

    @functools.wraps(initialise)
    def hooked(env: Env, *args: Any, **keywords: Any) -> None:
        initialise(env, *args, **keywords)
        adopt(env)
        caller = sys._getframe(1)
        if caller.f_code.co_name == "Debug" and caller.f_globals.get("__name__") == "bldutil":
            # Where Debug() is about to read the flags that it strips. Clones inherit this.
            root = os.environ.get("RSFSRC", "../..")
            env.sfprof_config = os.path.abspath(os.path.join(root, "config.py"))

    SCons.Environment.Base.__init__ = hooked


def _hook_saving() -> None:
    """Keeps -pg out of saved variables, such as Madagascar's config.py."""
    save = SCons.Variables.Variables.Save

    @functools.wraps(save)
    def hooked(saved: Any, filename: Any, env: Env) -> None:
        if invocation.profiling():
            from .base import variables

            env = env.Clone()
            env.Replace(**variables.unmarked(env))
        save(saved, filename, env)

    SCons.Variables.Variables.Save = hooked


def _hook_flow(kind: Any) -> None:
    original = kind.Flow
    if hasattr(original, "sfprof_hooked"):
        return
    parameters = original.__code__.co_varnames[1:]

    @functools.wraps(original)
    def hooked(project: Env, target: Any, source: Any, flow: Any, *args: Any, **kw: Any) -> Any:
        global _flow_depth
        if isinstance(flow, request.Profile):
            return request.flow(
                project,
                target,
                flow,
                lambda outputs, command: original(project, outputs, source, command, *args, **kw),
                kw,
            )
        given = dict(zip(parameters, (target, source, flow, *args)), **kw)
        if _flow_depth == 0:
            calls.append(FlowCall(project, original, dict(given), []))
            if invocation.is_on("whole") and calls[-1].is_cut_by_jobs():
                given["split"] = []
        _flow_depth += 1
        try:
            made = original(project, **given)
        finally:
            _flow_depth -= 1
        calls[-1].made.extend(made or [])
        return made

    vars(hooked)["sfprof_hooked"] = True
    kind.Flow = hooked


def _help() -> None:
    if calls or request.declared or "bldutil" in sys.modules:
        from .base import help

        help.show()


def _build(build: Callable[[], Any]) -> Any:
    try:
        invocation.check_switches()
        if invocation.building():
            scratch.clear_leftovers()
        if invocation.is_on("tune") and invocation.building():
            from . import session
            from .tuning.tune import Tuning

            tuning = Tuning()
            built, workflow = session.run(build, tuning.graph.needs)
            tuning.run(workflow)
            return built
        if invocation.is_on("fast") and invocation.building():
            from .fast import fast

            build = functools.partial(fast.run, build)
        if not (invocation.recording() or request.declared or invocation.cleaning()):
            return build()
        from . import session

        return session.run(build)[0]
    except invocation.Stop as stop:
        invocation.show(b"")
        sys.stderr.write(f"scons: *** sfprof: {stop}\n")
        sys.exit(2)
