"""A thread's page."""

import re

from weft_ls.board import copilot
from weft_ls.board.prose import one_line
from weft_ls.board.wording import fenced
from weft_ls.lsp.pages import cards
from weft_ls.lsp.pages.page import SHOW_BOARD, SHOW_THREAD, Page, clipped, command
from weft_ls.protocol import limits
from weft_ls.protocol.cards import COLUMN_TITLES
from weft_ls.protocol.items import Call, Item
from weft_ls.protocol.messages import ThreadPage

FIRST_ITEMS = 50

_OUTPUT_LINES = 40
_FENCE = re.compile(r"^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$", re.MULTILINE)
_TODO_MARKS = {"done": "x", "active": "~"}


def thread_page(thread: ThreadPage) -> Page:
    card, page = thread.card, Page()
    page.commands = [*cards.commands(card), command("Open the board", SHOW_BOARD)]
    page.add(f"# {cards.label(card)}")
    if thread.next and len(thread.items) < limits.PAGE_SIZE:
        limit = min(2 * len(thread.items), limits.PAGE_SIZE)
        page.commands.append(command("Show older items", SHOW_THREAD, card=card.id, limit=limit))
        page.add("", "… the code action “Show older items” shows what came before")
    elif thread.next:
        page.add("", f"… `weft show {card.id} --all` has what came before")
    in_run = after_user = False
    for item in thread.items:
        if lines := _lines(item):
            is_step = item.kind == "tool" and len(lines) == 1
            if after_user and item.kind != "user":
                page.add("", "## Agent")
            page.add(*([] if is_step and in_run else [""]), *lines)
            in_run, after_user = is_step, item.kind == "user"
    for prompt in card.pending:
        heading = "Questions" if prompt.questions else one_line(prompt.text)
        page.add("", f"## Needs you: {heading}", "", *cards.subject(prompt))
        if wanted := prompt.secret:
            setting = f"weft secret set {wanted.name} --env {wanted.environment}"
            page.add("", f"Give it in a terminal, and never in a reply: `{setting}`")
        page.add("Answer with a code action.")
    place = copilot.standing(card.column) if card.copilot else COLUMN_TITLES[card.column]
    page.add("", "---", f"{place} · {cards.facts(card)}", *cards.standing(card))
    return page


def _lines(item: Item) -> list[str]:
    if item.call:
        return _call_lines(item, item.call)
    if item.kind == "user":
        pictures = [f"({len(item.images)} attached)"] if item.images else []
        return [f"## {one_line(item.sender or 'You')}", "", _closed(item.text), *pictures]
    if item.kind == "text":
        return [_closed(item.text)] if item.text.strip() else []
    if item.todos:
        return [f"- [{_TODO_MARKS.get(todo.status, ' ')}] {one_line(todo.text)}" for todo in item.todos]
    if item.task:
        return [f"- {one_line(item.text)} ({item.task.status})"]
    if item.prompt:
        # An open one is at the foot.
        plan = cards.subject(item.prompt) if item.prompt.kind == "plan" else []
        return [*plan, f"> {one_line(item.text)} → {one_line(item.answer)}"] if item.answer else []
    return [f"> {line}" for line in item.text.strip().splitlines()]


def _call_lines(item: Item, call: Call) -> list[str]:
    """There are no folds, so output shows only where it is the point: a `!command`, or a failure."""
    status = "" if call.status == "done" else f" ({call.status})"
    status += f" · {one_line(item.sender)}" if item.sender else ""
    lines = [
        f"{'  ' * (item.parent is not None)}- {'$ ' * (item.kind == 'command')}{one_line(item.text)}{status}"
    ]
    if call.output and (item.kind == "command" or call.status == "failed"):
        return [*lines, fenced(_clipped(call.output, item.card))]
    return [*lines, cards.fenced_diff(_clipped(call.diff, item.card))] if call.diff else lines


def _clipped(text: str, card: int) -> str:
    return clipped(text, _OUTPUT_LINES, f"weft show {card} --all")


def _closed(markdown: str) -> str:
    """A fence that is left open would swallow the rest of the page."""
    opened = ""
    for fence, rest in _FENCE.findall(markdown):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return markdown.strip("\n") + (f"\n{opened}" if opened else "")
