"""Reports are passed on, so they hold no password or token from a command line."""

import shlex

import pytest

from support.tools import report, sfprof

SECRET = "Plum7;Orchard"
WITH_SECRETS = [
    ["password=%s"],
    ["--db-passwd=%s and more"],
    ["--token", "%s"],
    ["AWS_SECRET_ACCESS_KEY=%s"],
    ["apiKey=%s"],
    ["pass=%s"],
    ["ftp://geo:%s@data.example/shots"],
    ["https://%s@git.example/survey"],
    ["https://data.example/get?line=4&access_token=%s"],
    ["-H", "Authorization: Bearer %s"],
    ["-u", "geo:%s"],
    ["sshpass", "-p", "%s"],
    ["mysql", "-p%s"],
    ['{"user": "geo", "password": "%s"}'],
    ["sh", "-c", "TOKEN='%s' fetch n2=7"],
    ["ssh", "node", "sh -c \"load password='%s'\""],
]
ORDINARY = [
    "key=cdp",
    "xkey=sx",
    "passthr=0.5",
    "pass=2",
    "opwd=y",
    "-np",
    "4",
    "ssh://geo@node/x",
    "a:b",
    "n1=4321",
]


@pytest.mark.parametrize("words", WITH_SECRETS, ids=" ".join)
def test_a_secret_is_masked_in_processes_and_flows(words):
    command = shlex.join(["/bin/true", "n1=4321", *(word.replace("%s", SECRET) for word in words)])
    sfprof("record", "--flow=shot", "--", "sh", "-c", command + " n3=9 | cat")
    for form in ("json", "flat", "threads", "workflow"):
        text = sfprof("report", f"--format={form}").stdout
        assert "Plum7" not in text and "Orchard" not in text, form
    (flow,) = report()["flows"]
    assert all(part in flow["command"] for part in ("n1=4321", "MASKED", "n3=9 | cat"))


def test_ordinary_arguments_stay():
    sfprof("record", "--", "/bin/true", *ORDINARY)
    assert report()["processes"][0]["command"].split()[1:] == ORDINARY
