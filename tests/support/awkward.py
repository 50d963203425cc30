"""Programs whose functions have names that no compiler would give them."""

from support.tools import build, run


def build_renamed(source, names, output):
    """Builds with no debug information, so that the renamed symbols are the only names."""
    program = build(source, "-g0", output=output)
    renames = [word for old, new in names.items() for word in ("--redefine-sym", f"{old}={new}")]
    run("objcopy", "--strip-debug", *renames, program)
    return program
