"""The sfprof tool for SCons: `profile=1` and `Profile()`. See docs/scons.md."""

from .base.nodes import Env


def generate(env: Env) -> None:
    """For env.Tool('sfprof'). The hooks serve the whole build, not this environment alone."""
    from . import hooks

    hooks.activate()
    hooks.adopt(env)


def exists(env: Env) -> bool:
    return True
