"""Read by SCons before any SConstruct: turns on `profile=1` and `Profile`."""

import sfprof.hooks

# SCons copies this file's names over its own, so those of other site folders must be here too.
globals().update(sfprof.hooks.activate_site(__file__))
