"""profile/tune.txt."""

import math
from typing import Iterator, List

from ..base.dataset import describe_change
from ..fast.choices import Json


def some(names: List[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more


def _tolerance_for(change: float) -> str:
    """The next power of ten."""
    return f"1e{math.floor(math.log10(max(change, 1e-12))) + 1}"


def _head(tuned: Json) -> Iterator[str]:
    before, after, count = tuned["before_seconds"], tuned["after_seconds"], len(tuned["flows"])
    kept = f"within {tuned['tolerance']:g}" if tuned["tolerance"] else "identical"
    flows = f"{count} Flow{'s' * (count != 1)}"
    yield f"Tuning of {flows} on {tuned['cores']} cores, with outputs {kept}"
    if after < before:
        yield f"{before:.2f} s now, {after:.2f} s predicted: {before / after:.2f} times as fast"
    else:
        yield f"{before:.2f} s now. Nothing is faster{'' if tuned['complete'] else ' so far'}."


def _choices(tuned: Json) -> Iterator[str]:
    for each in tuned["choices"]:
        yield (
            f"  {each['program']}: {each['speedup']:.2f} times"
            f" ({each['speedup_min']:.2f}-{each['speedup_max']:.2f}) in {each['timed']},"
            f" output change {describe_change(each['largest_change'])}"
        )
        yield f"      {each['setting']}"
        yield f"      for {some(each['flows'])}"


def _tolerated(tuned: Json) -> Iterator[str]:
    for each in tuned["rejected"]:
        if each["confirmed"] and each["largest_change"] is not None:
            change = each["largest_change"]
            yield (
                f"  {each['program']}: {each['speedup']:.2f} times with"
                f" tolerance={_tolerance_for(change)}, output change {describe_change(change)}"
            )
            yield f"      {each['setting']}"
            yield f"      against {each['against']}"


def _edits(tuned: Json) -> Iterator[str]:
    for each in tuned["edits"]:
        yield (
            f"  {each['target']}: add {each['edit']} to its Flow, and run with -j{each['jobs']}:"
            f" {each['speedup']:.2f} times, output change {describe_change(each['largest_change'])}"
        )


def _rejected(tuned: Json) -> Iterator[str]:
    for each in tuned["rejected"]:
        speedup = "" if each["speedup"] is None else f"{each['speedup']:.2f}"
        change = "" if each["failure"] else describe_change(each["largest_change"])
        failure = f": {each['failure']}" if each["failure"] else ""
        tried = f"{each['program']}: {each['setting']}{failure}"
        yield f"  {each['reason']:7}{speedup:>6} {change:>9}  {tried}"


def _unsteady(tuned: Json) -> Iterator[str]:
    for each in tuned["unsteady"][:20]:
        yield f"  {each['target']}: output change {describe_change(each['largest_change'])}"
    if len(tuned["unsteady"]) > 20:
        yield f"  and {len(tuned['unsteady']) - 20} more"


def render(tuned: Json) -> str:
    sections = {
        "Choices, each confirmed by fresh rounds": _choices(tuned),
        "Gains that a tolerance would allow": _tolerated(tuned),
        "Edits to try, where you know that the traces are independent": _edits(tuned),
        "Rejected: reason, speed-up over the best until then, output change": _rejected(tuned),
        "Flows that differ from themselves from run to run, and are left as they are": _unsteady(
            tuned
        ),
        "Notes": (f"  {note}" for note in tuned["notes"]),
    }
    lines = list(_head(tuned))
    for title, section in sections.items():
        body = list(section)
        lines += ["", title, *body] if body else []
    return "\n".join([*lines, "", "Run from now on:", f"  {tuned['command']}", ""])
