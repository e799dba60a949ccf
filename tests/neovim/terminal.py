"""A program in a real terminal: a tmux server of the test's own, whose screen can be read."""

import contextlib
import os
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.project import PATIENCE

# A condition that the screen does not show is looked at this often.
_QUIET_SECONDS = 0.1


def require(program, advice):
    if found := shutil.which(program):
        return found
    return pytest.fail(advice) if os.environ.get("CI") else pytest.skip(advice)


class Terminal:
    def __init__(self, command, folder, environment, size=(160, 45)):
        self._program = require("tmux", "This needs tmux. Install it with your package manager.")
        self._command, self._folder, self._environment, self._size = command, folder, environment, size

    def __enter__(self):
        # A socket's path must be short.
        self.scratch = Path(tempfile.mkdtemp(prefix="weft-"))
        settings = self.scratch / "tmux.conf"
        settings.write_text("set -g status off\nset -s escape-time 0\nset -g remain-on-exit on\n")
        self._tmux = [self._program, "-u", "-S", self.scratch / "tmux", "-f", settings]
        columns, lines = map(str, self._size)
        command = [str(word).replace("{scratch}", str(self.scratch)) for word in self._command]
        self._run("new-session", "-d", "-x", columns, "-y", lines, "-c", self._folder, *command)
        self._output = subprocess.Popen(
            [*self._tmux, "-C", "attach"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
        )
        return self

    def __exit__(self, *_):
        self._output.communicate(b"\n", PATIENCE)
        with contextlib.suppress(subprocess.CalledProcessError):
            self._run("kill-server")
        shutil.rmtree(self.scratch, ignore_errors=True)

    def type(self, text):
        self._run("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def screen(self, *options):
        return self._run("capture-pane", "-p", *options)

    @property
    def has_ended(self):
        return self._run("display-message", "-p", "#{pane_dead}").strip() == "1"

    def shows(self, *texts):
        return self.until(lambda: (screen := self.screen()) and all(text in screen for text in texts), texts)

    def hides(self, text):
        self.until(lambda: text not in self.screen(), f"no {text!r}")

    def until(self, look, what="the condition"):
        """Looks again whenever the program draws."""
        deadline = time.monotonic() + PATIENCE
        while not (seen := look()):
            assert time.monotonic() < deadline, f"Never saw {what}:\n{self.screen()}"
            if select.select([self._output.stdout], [], [], _QUIET_SECONDS)[0]:
                os.read(self._output.stdout.fileno(), 1 << 20)
        return seen

    def _run(self, *arguments):
        options = {"env": self._environment, "stdin": subprocess.DEVNULL, "timeout": PATIENCE}
        return subprocess.run(
            [*self._tmux, *arguments], capture_output=True, check=True, **options
        ).stdout.decode()
