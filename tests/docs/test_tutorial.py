"""Runs the tutorial's commands as they stand in it."""

import json
import re
from pathlib import Path

from support.scons import environment, read_report
from support.tools import ROOT, report, run, sfprof


def test_the_tutorial_goes_from_a_finding_to_a_measured_gain():
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "tutorial.md").read_text())
    user = {**environment(), "SFPROF": str(ROOT)}
    sfprof("setup", env=user)
    run("bash", "-ec", "\n".join(steps), env=user, timeout=900)

    before = report("before")
    assert before.function("fd_kernel")["calls"] == 3000
    (finding,) = before.findings("not-vectorised")
    assert "fd_kernel" in finding["message"] and "-O3" in finding["message"]

    own, *_, native = json.loads(Path("flags.trial.json").read_text())["variants"]
    assert (own["flags"], native["flags"]) == ("", "-O3 -march=native")
    assert native["speedup"] > 1.3 and native["largest_change"] < 1e-3

    assert not read_report().findings("not-vectorised")
    change = json.loads(sfprof("diff", "--format=json", "before", "report.prof").stdout)
    (kernel,) = [row for row in change["functions"] if row["name"] == "fd_kernel"]
    assert kernel["significant"] and kernel["after_seconds"] < 0.75 * kernel["before_seconds"]
