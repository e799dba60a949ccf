"""A thread's items, printed downwards only, so that one printer serves a page and a live stream."""

from weft_ls.board.prose import one_line
from weft_ls.cli.output import say, say_after, stream, styled
from weft_ls.cli.views.long_text import clipped, diff_text
from weft_ls.protocol.cards import Card
from weft_ls.protocol.items import Call, Item

_OUTPUT_LINES = 4
_DIFF_LINES = 24
_TODO_MARKS = {"pending": ("☐ ", ""), "active": ("◐ ", "cyan"), "done": ("☑ ", "dim")}


class ThreadPrinter:
    """Takes each item as often as it changes, and prints only what is new about it."""

    def __init__(self, whole_output: bool = False) -> None:
        self._whole_output = whole_output
        self._printed_characters: dict[int, int] = {}
        self._begun: set[int] = set()
        self._finished: set[int] = set()
        self._last: Item | None = None
        self._mid_line = False
        self._waiting: str | None = None

    @property
    def oldest_unfinished_item(self) -> int:
        return min(self._begun - self._finished or {max(self._begun, default=0)})

    def print_item(self, item: Item) -> None:
        if item.id in self._finished:
            return
        if item.kind in ("text", "thinking"):
            self._print_speech(item)
        else:
            outcome = _is_finished(item)
            if item.id not in self._begun or (outcome and self._last and self._last.id != item.id):
                self._turn_to(item)
                self._print_head(item)
            if outcome:
                self._print_outcome(item)
        self._begun.add(item.id)
        if _is_finished(item):
            self._finished.add(item.id)

    def print_waiting(self, card: Card) -> None:
        waiting = card.waiting.text if card.waiting and card.column == "running" else None
        if waiting and waiting != self._waiting:
            self.end_line()
            say((f"… {waiting}", "yellow"))
        self._waiting = waiting

    def end_line(self) -> None:
        if self._mid_line:
            stream("\n")
        self._mid_line = False

    def _turn_to(self, item: Item) -> None:
        if self._last and self._last.id == item.id:
            return
        self.end_line()
        if self._last and not (item.kind == self._last.kind == "tool"):
            say()
        self._last = item

    def _print_speech(self, item: Item) -> None:
        printed = self._printed_characters.get(item.id, 0)
        # Trailing space waits for the next word, as the text may end there.
        fresh = item.text.rstrip()[printed:]
        if not fresh:
            return
        self._turn_to(item)
        style = "dim italic" if item.kind == "thinking" else "dim" if item.parent is not None else ""
        if item.streaming or printed:
            stream(fresh, style)
            self._mid_line = True
        else:
            say((fresh, style), indent=_indent(item))
        self._printed_characters[item.id] = printed + len(fresh)

    def _print_head(self, item: Item) -> None:
        indent = _indent(item)
        if item.sender:
            say((f"{item.sender}:", "magenta"))
        match item.kind:
            case "user" if item.sender:
                say_after(("» ", "magenta"), item.text.rstrip())
            case "user":
                pictures = f" [{len(item.images)} attached]" if item.images else ""
                say_after(("> ", "bold blue"), (item.text.rstrip(), "bold"), (pictures, "dim"))
            case "tool":
                say_after(("▸ ", "cyan"), one_line(item.text), indent=indent)
            case "command":
                say_after(("$ ", "bold blue"), (item.text, "bold"))
            case "task":
                say_after(("◆ ", "magenta"), one_line(item.text), indent=indent)
            case "prompt":
                say_after(("? ", "bold yellow"), item.text)
            case "problem":
                say_after(("✗ ", "bold red"), (item.text, "red"))
            case "todos":
                for todo in item.todos or []:
                    say_after(_TODO_MARKS[todo.status], one_line(todo.text), indent=indent)
            case _:
                say((f"· {item.text}", "dim"), indent=indent)

    def _print_outcome(self, item: Item) -> None:
        indent = _indent(item) + 2
        if item.call:
            self._print_call_result(item, item.call, indent)
        elif item.task:
            say((item.task.status, "red" if item.task.status == "failed" else "dim"), indent=indent)
        elif item.answer:
            say((f"→ {item.answer}", "yellow"), indent=indent)

    def _print_call_result(self, item: Item, call: Call, indent: int) -> None:
        output = (call.output or "").rstrip()
        if call.status == "failed":
            result, most_lines = styled((output or "failed", "red")), _DIFF_LINES
        elif call.diff:
            result, most_lines = diff_text(call.diff), _DIFF_LINES
        else:
            result = styled((output, "dim"))
            most_lines = _DIFF_LINES if item.kind == "command" else _OUTPUT_LINES
        if result:
            limit = None if self._whole_output else most_lines
            say(clipped(result, limit, f"`weft show {item.card} --all` has them"), indent=indent)


def _is_finished(item: Item) -> bool:
    if item.call:
        return item.call.status != "running"
    if item.task:
        return item.task.status != "running"
    if item.kind == "prompt":
        return item.answer is not None
    return not item.streaming


def _indent(item: Item) -> int:
    return 0 if item.parent is None else 4
