"""A hook of the person's own that keeps a real agent's edit under way for as long as a test likes."""

import contextlib
import json
import os

from tests.support.project import PATIENCE


class SlowHook:
    def __init__(self, project, event):
        self._project, self._pipe = project, project.home / "slow-hook"
        os.mkfifo(self._pipe)
        hook = {"type": "command", "command": f"cat > /dev/null; cat {self._pipe}", "timeout": PATIENCE * 3}
        settings = {"hooks": {event: [{"matcher": "Edit|Write", "hooks": [hook]}]}}
        project.write(".claude/settings.json", json.dumps(settings))
        project.commit()
        project.call("trust")

    @contextlib.contextmanager
    def holding(self):
        """From when the edit is through the gate and in the hook."""
        with self._pipe.open("w"):
            self._project._until(lambda host: host.call("claims")["claims"], bool, board=True)
            yield
