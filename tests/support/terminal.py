"""Claude Code outside Weft: the real program as in a plain terminal, and its hook events one at a time."""

import contextlib
import itertools
import json
import os
import pty
import subprocess
import threading

from tests.support.project import PATIENCE
from weft_ls.agents.claude import bundled_program
from weft_ls.demo.model import Pause

_CALLS = itertools.count()


@contextlib.contextmanager
def claude_holding(project, prompt, *steps, then=(), arguments=()):
    """`claude -p`, which takes `steps` and then stays in its turn until the pause is released."""
    pause = Pause()
    script = project.model.script(prompt, *steps, pause, *then)
    command = [bundled_program(), "-p", prompt, "--permission-mode", "acceptEdits", *arguments]
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=project.folder, env=project.environment, **quiet) as process:
        try:
            assert pause.reached.wait(PATIENCE), script.heard
            yield process, script, pause
        finally:
            process.kill()


@contextlib.contextmanager
def claude_interactive(project, prompt):
    """Claude Code on a terminal of its own, past its first-run questions. Yields a way to press keys."""
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [project.environment["ANTHROPIC_API_KEY"][-20:]]},
        "projects": {str(project.folder): {"hasTrustDialogAccepted": True}},
    }
    (project.home / ".claude" / ".claude.json").write_text(json.dumps(answered))
    keyboard, terminal = pty.openpty()

    def discard_screen():
        with contextlib.suppress(OSError):
            while os.read(keyboard, 65536):
                continue

    with subprocess.Popen(
        [bundled_program(), prompt, "--permission-mode", "acceptEdits"],
        cwd=project.folder,
        env=project.environment | {"TERM": "xterm"},
        start_new_session=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
    ) as process:
        os.close(terminal)
        screen = threading.Thread(target=discard_screen, daemon=True)
        screen.start()
        try:
            yield lambda keys: os.write(keyboard, keys)
        finally:
            process.kill()
            screen.join(PATIENCE)
            os.close(keyboard)


class HookSession:
    def __init__(self, project, session, **variables):
        self._project = project
        self.id = session
        self._environment = project.environment | variables

    def send(self, name, *arguments, **fields):
        """The hook's output, as JSON. Its parent is a shell that ends with it."""
        event = {"session_id": self.id, "cwd": str(self._project.folder), "hook_event_name": name, **fields}
        command = " ".join(["weft-ls hook", *arguments]) + "; exit $?"
        result = self._project.run("sh", "-c", command, input=json.dumps(event), env=self._environment)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout or "{}")

    def call(self, use):
        return {"tool_name": use.name, "tool_input": dict(use.input), "tool_use_id": f"call-{next(_CALLS)}"}

    def apply(self, call):
        """Do as the Edit tool does, and report it."""
        change = call["tool_input"]
        before = self._project.read(change["file_path"])
        self._project.write(change["file_path"], before.replace(change["old_string"], change["new_string"]))
        return {**call, "tool_response": {"originalFile": before}}

    def edit(self, use):
        """The denial, or None with the edit made."""
        call = self.call(use)
        if verdict := self.send("PreToolUse", **call):
            assert verdict["hookSpecificOutput"]["permissionDecision"] == "deny"
            return verdict["hookSpecificOutput"]["permissionDecisionReason"]
        self.send("PostToolUse", **self.apply(call))
        return None


def outside_agents(project):
    return project.call("board").get("overview", {}).get("outside", [])


def wait_for_outside(project, predicate):
    """Waits on notifications, so it also shows that each change is announced."""
    with project.connect() as connection:
        connection.call("watch", board=True)
        agents = connection.call("board").get("overview", {}).get("outside", [])
        while not predicate(agents):
            agents = connection.notification()["params"].get("overview", {"outside": agents})["outside"]
        return agents
