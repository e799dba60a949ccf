"""What an agent is told when it takes over a thread whose conversation it cannot have."""

from collections.abc import Sequence

from weft_ls.board.record import CardRecord
from weft_ls.board.wording import fenced
from weft_ls.protocol.items import Item

_TASK_CHARACTERS = 20_000
_ITEM_CHARACTERS = 2_000
_THREAD_CHARACTERS = 24_000
_PATCH_CHARACTERS = 30_000
_SPEAKERS = {"user": "The person", "text": "The agent", "tool": "Tool call", "prompt": "Asked"}


def summary(record: CardRecord, task: Item, items: Sequence[Item], patch: str) -> str:
    """`task` is the first message, and `items` the latest, oldest first.

    The newest are kept where not all fit.
    """
    lines: list[str] = []
    room = _THREAD_CHARACTERS
    told = [item for item in items if item.kind in _SPEAKERS and item.parent is None and item.id != task.id]
    for item in reversed(told):
        failed = " (it failed)" if item.call and item.call.status == "failed" else ""
        answer = f" Answer: {item.answer}" if item.answer else ""
        line = f"{_SPEAKERS[item.kind]}: {_clipped(item.text, _ITEM_CHARACTERS)}{failed}{answer}"
        if (room := room - len(line)) < 0:
            lines.append("[earlier parts are left out]")
            break
        lines.append(line)
    todos = [f"- [{'x' if todo.status == 'done' else ' '}] {todo.text}" for todo in record.todos]
    parts = [
        "You are taking over a task that is under way. You do not have its conversation, so here is a "
        "summary.",
        f"The task:\n{fenced(_clipped(task.text, _TASK_CHARACTERS))}",
        lines and "What happened since:\n" + fenced("\n".join(reversed(lines))),
        todos and "The to-do list:\n" + "\n".join(todos),
        record.remaining and f"What remains: {record.remaining}",
        "The changes so far, which are on disk and are now "
        f"yours:\n{fenced(_clipped(patch, _PATCH_CHARACTERS))}"
        if patch
        else "It has no uncommitted changes.",
    ]
    return "\n\n".join(part for part in parts if part and isinstance(part, str))


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}\n[cut here]"
