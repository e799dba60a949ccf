"""The agent's to-do list, followed through its tools' results."""

from typing import Literal, TypeAlias

from weft_ls.agents.claude.frames import Frame
from weft_ls.protocol.cards import Todo

Entries: TypeAlias = dict[str, dict[str, str]]

_STATUSES: dict[str, Literal["active", "done"]] = {"in_progress": "active", "completed": "done"}


def after_call(entries: Entries, tool: str, arguments: Frame, result: Frame) -> Entries:
    match tool, result:
        case "TodoWrite", {"newTodos": list(listed)}:
            return {str(at): _entry(todo["content"], todo["status"]) for at, todo in enumerate(listed)}
        case "TaskList", {"tasks": list(listed)}:
            return {task["id"]: _entry(task["subject"], task["status"]) for task in listed}
        case "TaskCreate", {"task": dict(task)}:
            return {**entries, task["id"]: _entry(task["subject"], "pending")}
        case "TaskUpdate", {"success": True, "taskId": key} if key in entries:
            status = arguments.get("status") or entries[key]["status"]
            if status == "deleted":
                return {other: entry for other, entry in entries.items() if other != key}
            return {**entries, key: _entry(arguments.get("subject") or entries[key]["text"], status)}
    return entries


def as_todos(entries: Entries) -> list[Todo]:
    return [
        Todo(text=todo["text"], status=_STATUSES.get(todo["status"], "pending")) for todo in entries.values()
    ]


def _entry(text: str, status: str) -> dict[str, str]:
    return {"text": text, "status": status}
