"""`from sfprof.proj import *`: Madagascar's rsf.proj where that is installed, with Profile.

Elsewhere it gives a small Flow, Program and End with the same meaning.
"""

from importlib.util import find_spec as _find_spec

from . import hooks as _hooks
from .profiles.request import Profile  # noqa: F401

_hooks.activate()

if _find_spec("rsf") and _find_spec("rsf.proj"):
    from rsf.proj import *  # noqa: F403
    from rsf.proj import project
else:
    from SCons.Script import *  # noqa: F403

    from .project import End, Flow, Program, project  # noqa: F401

# It is older than the hooks if rsf.proj was imported first.
_hooks.adopt(project)
