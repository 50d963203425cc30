"""The analyzer's test programs, and the findings on them."""

from pathlib import Path

from support.tools import build

PROGRAMS = Path(__file__).parent / "programs"


def plain(source, *flags, **options):
    return build(PROGRAMS / source, *flags, counted=False, **options)


def message(result, kind, function=None):
    """The one finding of a kind."""
    (finding,) = result.findings(kind)
    if function:
        assert result["functions"][finding["function"]]["name"] == function
    return finding["message"]


def line_of(source, comment):
    """The number of the one line that holds a comment."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if f"/* {comment} */" in line]
    return number


def copied(source):
    """A copy in the current folder, for tests that change or delete it."""
    burn = PROGRAMS.parents[1] / "support" / "burn.h"
    copy = Path(source).resolve()
    copy.write_text((PROGRAMS / source).read_text().replace("../../support/burn.h", str(burn)))
    return copy
