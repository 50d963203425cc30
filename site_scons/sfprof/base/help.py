"""What `scons -h` says of sfprof's arguments, after the project's own help."""

from . import invocation, own_argument

ARGUMENTS = {
    "profile=1": "build with call counts, record every Flow, and report in profile/",
    "roofline=1": "with profile=1: also count the flops and bytes of the hot loops",
    "source=DIR": "with profile=1 or tune=1: rebuild installed programs from this tree",
    "tune=1": "try threads and compiler flags aside, and print the fastest command",
    "tolerance=X": "with tune=1: the largest change of an output (default: 0)",
    "budget=SECONDS": "with tune=1: the most time for trials",
    "try='...'": "with tune=1: a candidate of your own, such as try='CC=clang -O3'",
    "fast=1": "build with what tune=1 found",
    "whole=1": "keep Flows with split= in one piece under -j",
}


def show() -> None:
    """Leaves out the arguments that the SConstruct reads for itself."""
    ours = [each for each in ARGUMENTS if not own_argument.is_read(each.partition("=")[0])]
    rows = "".join(f"  {each:<16}{ARGUMENTS[each]}\n" for each in ours)
    invocation.show(f"\nArguments of sfprof (see `man sfprof`):\n{rows}".encode())
