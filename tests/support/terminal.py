"""A real terminal with an interactive bash in it: a tmux server of the test's own."""

import contextlib
import tempfile
import time

from support.tools import run

PROMPT = "ready>"


class Terminal:
    def __init__(self, socket):
        self._tmux = ["tmux", "-u", "-S", socket, "-f", "/dev/null"]

    def tmux(self, *words, **options):
        return run(*self._tmux, *words, **options).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", text)

    def enter(self, line):
        self.type(line + "\n")

    def rows(self, history=False):
        return self.tmux("capture-pane", "-p", *["-S", "-"] * history).splitlines()

    def state(self, name):
        """One of tmux's variables, such as alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def until(self, holds):
        """Gives the rows, once the test of them holds."""
        deadline = time.monotonic() + 120
        while True:
            rows = self.rows()
            if holds(rows):
                return rows
            assert time.monotonic() < deadline, "\n".join(rows)
            time.sleep(0.05)

    def shows(self, *texts):
        return self.until(lambda rows: all(text in "\n".join(rows) for text in texts))

    def prompts(self):
        return self.until(lambda rows: "\n".join(rows).rstrip().endswith(PROMPT))

    def is_as_new(self):
        modes = ("alternate_on", "cursor_flag", "wrap_flag", "scroll_region_lower")
        return list(map(self.state, modes)) == ["0", "1", "1", str(len(self.rows()) - 1)]


@contextlib.contextmanager
def terminal(variables, columns=100, rows=24):
    with tempfile.TemporaryDirectory() as folder:  # the path of a socket must be short
        opened = Terminal(f"{folder}/socket")
        shell = ["env", f"PS1={PROMPT} ", "INPUTRC=/dev/null", "bash", "--norc", "+o", "history"]
        given = {**variables, "LC_ALL": "C.UTF-8", "TMUX": ""}
        opened.tmux("new-session", "-d", "-x", columns, "-y", rows, *shell, env=given)
        try:
            opened.prompts()
            yield opened
        finally:
            opened.tmux("kill-server")
