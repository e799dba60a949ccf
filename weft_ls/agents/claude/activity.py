"""Whether the agent is at work. Results cannot tell: they count neither messages nor background work."""

from typing import Literal

from weft_ls.agents import brevity
from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_events import TaskChanged, Woke
from weft_ls.protocol.cards import Task

_ENDINGS: dict[str, Literal["done", "failed", "stopped"]] = {
    "completed": "done",
    "failed": "failed",
    "stopped": "stopped",
    "killed": "stopped",
}
_COMMAND_TASKS = ("local_bash", "monitor_mcp", "monitor_ws")


class Activity:
    def __init__(self, link: Link) -> None:
        self.awake = False
        """A `Rested` is owed."""
        self.tasks: dict[str, Task] = {}
        self.follow_up_due = False
        """Background work has ended and the model has not heard yet, so an idle process is about to wake."""
        self._link = link
        self._idle = True
        self._messages: set[str] = set()
        self._foreground: dict[str, Task] = {}

    @property
    def quiet(self) -> bool:
        return self._idle and not self._messages and not self.tasks

    def expect(self, message: str) -> None:
        self.awake = True
        self._messages.add(message)

    def observe(self, frame: Frame) -> None:
        match frame:
            case {"subtype": "session_state_changed", "state": state}:
                self._idle = state == "idle"
                if not self._idle:
                    self._wake()
            case {"type": "command_lifecycle", "state": state} if state not in ("queued", "started"):
                self._messages.discard(frame["command_uuid"])
            case {"subtype": "status", "status": "requesting"}:
                self.follow_up_due = False
            case {"subtype": "task_started"} if not (frame.get("ambient") or frame.get("skip_transcript")):
                self._begin_task(frame)
            case {"subtype": "task_updated", "task_id": key, "patch": {"is_backgrounded": True}}:
                if key in self._foreground:
                    self._show(self._foreground.pop(key))
            case {"subtype": "task_updated", "patch": {"status": status}} if status in _ENDINGS:
                self._end_task(frame["task_id"], status)
            case {"subtype": "task_notification", "status": status}:
                self._end_task(frame["task_id"], status)

    def abandon_tasks(self) -> None:
        for key in list(self.tasks):
            self._end_task(key, "stopped")

    def _wake(self) -> None:
        if not self.awake:
            self.awake = True
            self._link.report(Woke())

    def _begin_task(self, frame: Frame) -> None:
        is_command = frame.get("task_type") in _COMMAND_TASKS
        title = brevity.one_line(frame.get("description") or "")
        task = Task(
            id=frame["task_id"], kind="command" if is_command else "subagent", title=title, status="running"
        )
        # Any command that takes a few seconds is announced, though its call already shows it.
        if is_command and frame.get("is_backgrounded") is False:
            self._foreground[task.id] = task
        else:
            self._show(task)

    def _show(self, task: Task) -> None:
        self._wake()
        self.tasks[task.id] = task
        self._link.report(TaskChanged(task))

    def _end_task(self, key: str, status: str) -> None:
        self._foreground.pop(key, None)
        if task := self.tasks.pop(key, None):
            ending = _ENDINGS.get(status, "failed")
            self.follow_up_due |= ending != "stopped"
            self._link.report(TaskChanged(task.model_copy(update={"status": ending})))
