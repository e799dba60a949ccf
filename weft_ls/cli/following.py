"""Reading a thread in pages, and following it as it grows."""

from collections.abc import Callable, Iterator

from weft_ls.board.wording import read_reply
from weft_ls.cli.connection import Connection
from weft_ls.cli.output import say
from weft_ls.cli.views.card import heading, settings_line
from weft_ls.cli.views.prompts import print_standing
from weft_ls.cli.views.thread import ThreadPrinter
from weft_ls.protocol import limits, operations
from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.items import Item
from weft_ls.protocol.messages import (
    BoardChanged,
    ReplyParams,
    ThreadChanged,
    ThreadPage,
    ThreadParams,
    UpdateCardParams,
    WaitParams,
    WatchParams,
)


def print_thread(host: Connection, params: ThreadParams, *, whole: bool, to_its_end: bool) -> None:
    if to_its_end:
        watch(host, params.card)
    page = read_back(host, params.card) if whole else host.call(operations.THREAD, params)
    say(heading(page.card))
    if page.next:
        say((f"Earlier: weft show {params.card} --cursor {page.next}", "dim"), wrap=False)
    say()
    printer = ThreadPrinter(whole_output=whole)
    for item in page.items:
        printer.print_item(item)
    card = follow(host, page.card, printer) if to_its_end else page.card
    printer.end_line()
    say()
    card = mark_read(host, card)
    print_standing(card)
    say(settings_line(card), indent=2)


def read_back(host: Connection, card: int, oldest_item: int = 0) -> ThreadPage:
    """Every item from `oldest_item` on, as one page."""
    page = host.call(operations.THREAD, ThreadParams(card=card))
    items = page.items
    while page.next and page.items and page.items[0].id > oldest_item:
        page = host.call(operations.THREAD, ThreadParams(card=card, cursor=page.next, limit=limits.PAGE_SIZE))
        items = page.items + items
    return ThreadPage(card=page.card, items=[item for item in items if item.id >= oldest_item])


def mark_read(host: Connection, card: Card) -> Card:
    if not card.unread:
        return card
    try:
        return host.call(operations.UPDATE_CARD, UpdateCardParams(card=card.id, unread=False))
    except Refused:
        return card  # An agent is reading, so it stays unread for the person.


def watch(host: Connection, card: int) -> None:
    """Call this before reading a page, so that no change falls between the two."""
    host.call(operations.WATCH, WatchParams(board=True, threads=[card]))


def follow(host: Connection, card: Card, printer: ThreadPrinter) -> Card:
    """Print a watched thread's changes until its card leaves Running."""
    pushed = _PushedItems(printer.print_item)

    def take(notification: Model) -> None:
        pushed.take(notification)
        for changed in notification.cards if isinstance(notification, BoardChanged) else []:
            if changed.id == card.id:
                printer.print_waiting(changed)

    printer.print_waiting(card)
    host.call(operations.WAIT, WaitParams(cards=[card.id]), meanwhile=take)
    # Pushes are coalesced, so the last of them may still be on their way.
    rest = read_back(host, card.id, printer.oldest_unfinished_item)
    for item in rest.items:
        printer.print_item(item)
    printer.end_line()
    return rest.card


def run_in_card_folder(host: Connection, reply: ReplyParams) -> Iterator[Item]:
    """Send a `!command` reply, and yield its item as it changes, until the command has ended."""
    watch(host, reply.card)
    newest = host.call(operations.THREAD, ThreadParams(card=reply.card, limit=1)).items
    floor = newest[-1].id if newest else -1
    host.call(operations.REPLY, reply)
    commands = [item for item in read_back(host, reply.card, floor + 1).items if item.kind == "command"]
    if not commands:
        raise Refused(f"The command left no trace in the thread. See `weft show {reply.card}`.")
    # Another client may have run a command on the same card in the same moment.
    _, typed = read_reply(reply.text)
    command = next((item for item in commands if typed in item.text), commands[-1])
    while is_running(command):
        yield command
        changes = host.next_notification()
        if isinstance(changes, ThreadChanged):
            command = next((item for item in changes.items if item.id == command.id), command)
        elif isinstance(changes, BoardChanged) and reply.card in changes.removed:
            raise Refused(f"Card {reply.card} was deleted while the command ran.")
    yield command


def is_running(command: Item) -> bool:
    return command.call is not None and command.call.status == "running"


class _PushedItems:
    """Turns pushed items and their deltas into whole items."""

    def __init__(self, changed: Callable[[Item], None]) -> None:
        self._changed = changed
        self._streaming: dict[int, Item] = {}

    def take(self, notification: Model) -> None:
        if not isinstance(notification, ThreadChanged):
            return
        for item in notification.items:
            self._update(item)
        for delta in notification.deltas:
            if grown := self._streaming.get(delta.item):
                self._update(grown.model_copy(update={"text": grown.text + delta.text}))

    def _update(self, item: Item) -> None:
        if item.streaming:
            self._streaming[item.id] = item
        else:
            self._streaming.pop(item.id, None)
        self._changed(item)
