"""The scene, act by act, against any model. Each act checks what it claims to show."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from weft_ls.cli.connection import Connection
from weft_ls.cli.following import read_back
from weft_ls.demo.editor import Editor, Json
from weft_ls.demo.project import CART, DISCOUNT, QUANTITY, TAX, Job
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card
from weft_ls.protocol.claims import Claim
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.items import Call
from weft_ls.protocol.messages import BoardParams, CardParams, CreateCardParams, WatchParams
from weft_ls.symbols import touched

ANSWERS = {"others-first": "Others first", "this-first": "This first"}


class SceneBroke(Refused):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"The scene did not hold: {what}. Run `weft doctor`; if all is well, please report it."
        )


class Scene:
    """`attend` is shown every card whenever the board changes, to answer what a real model may ask."""

    def __init__(
        self,
        host: Connection,
        folder: Path,
        patience_seconds: float = 120,
        attend: Callable[[Card], None] = lambda _card: None,
    ) -> None:
        self.file = folder / CART
        self.original = self.file.read_text()
        self._host = host
        self._patience_seconds = patience_seconds
        self._attend = attend
        self._ids: dict[Job, int] = {}
        host.give_up_after(patience_seconds)

    def start(self, job: Job, instructions: str = "") -> Card:
        params = CreateCardParams(
            prompt=f"{job.prompt} {instructions}".strip(), title=job.title, mode="edits"
        )
        card = self._host.call(operations.CREATE_CARD, params)
        self._ids[job] = card.id
        self._host.call(operations.WATCH, WatchParams(board=True, threads=list(self._ids.values())))
        return card

    def see_both_edits_land(self) -> None:
        self.wait_until(
            "the first two cards to edit the file",
            lambda: (
                any(call.diff for call in self.edits(DISCOUNT)) and self.card(QUANTITY).column == "review"
            ),
        )
        changed = touched(CART, self.original, self.file.read_text())
        expect({DISCOUNT.symbol, QUANTITY.symbol} <= changed, "one of the first two edits is not in the file")
        holders = [claim.holder.id for claim in self.claims() if claim.live and claim.symbol == TAX.symbol]
        expect(holders == [str(self._ids[DISCOUNT])], f"the first card has no live claim on {TAX.symbol}")

    def see_third_card_held(self, text_before: str) -> None:
        self.wait_until("the clash", lambda: has_clash(self.card(TAX)) or self.card(TAX).state == "finished")
        card = self.card(TAX)
        expect(has_clash(card) and card.column == "needs-you", "the third card did not stop at a clash")
        expect(self.file.read_text() == text_before, "the file changed although the write was held")

    def see_warning(self, editor: Editor) -> tuple[Json, list[Json]]:
        """The warning, and the code actions on it."""
        with _expecting("a warning in the editor"):
            editor.open()
            warning = editor.wait_for_warning()
            actions = editor.code_actions(warning)
        line = self.file.read_text().split("\n")[warning["range"]["start"]["line"]]
        expect("def total" in line, f"the warning is not on {TAX.symbol}")
        for choice in ANSWERS:
            action_for(choice, actions)
        return warning, actions

    def see_all_finish(self) -> None:
        self.wait_until("every card to finish", lambda: all(card.column == "review" for card in self.cards()))
        expect(not any(claim.live for claim in self.claims()), "a claim is still live after every turn ended")
        expect(any(call.diff for call in self.edits(TAX)), "the held edit never landed")

    def wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + self._patience_seconds
        with _expecting(what):
            while True:
                for card in self.cards():
                    if card.problem:
                        raise SceneBroke(f"#{card.id} failed: {card.problem.text.rstrip('.')}")
                    self._attend(card)
                if holds():
                    return
                if time.monotonic() > deadline:
                    raise TimeoutError
                self._host.next_notification()

    def card(self, job: Job) -> Card:
        return self._host.call(operations.CARD, CardParams(card=self._ids[job]))

    def cards(self) -> list[Card]:
        return self._host.call(operations.BOARD, BoardParams()).cards

    def claims(self) -> list[Claim]:
        return self._host.call(operations.CLAIMS, Empty()).claims

    def edits(self, job: Job) -> list[Call]:
        """The card's attempts to write that have ended, oldest first."""
        calls = [item.call for item in read_back(self._host, self._ids[job]).items if item.call]
        return [call for call in calls if call.name in ("Edit", "Write") and call.status != "running"]


def has_clash(card: Card) -> bool:
    return any(prompt.kind == "clash" for prompt in card.pending)


def action_for(choice: str, actions: list[Json]) -> Json:
    for action in actions:
        if action["title"].startswith(ANSWERS[choice]):
            return action
    raise SceneBroke(f'the editor was not offered "{ANSWERS[choice]}"')


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SceneBroke(otherwise)


@contextlib.contextmanager
def _expecting(what: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise SceneBroke(f"it waited in vain for {what}") from None
