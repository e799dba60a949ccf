"""What the scripted model does for each of the demo's cards. Either answer to the clash plays out."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from weft_ls.demo.model import Pause, Say, ScriptedModel, Step, edit, read
from weft_ls.demo.project import CART, DISCOUNT, QUANTITY, TAX, Job
from weft_ls.demo.steps import RequestBody

_ATTEMPTS = 3
# Claude Code gives up on a model that stays silent, so a long wait is made of short ones.
_LONGEST_SILENCE_SECONDS = 120


@dataclass(frozen=True)
class Change:
    old: str
    new: str


TAKE_DISCOUNT = Change(
    "amount = self.subtotal()",
    "amount = self.subtotal()\n        amount -= amount * DISCOUNTS.get(self.code, 0)",
)
DESCRIBE_DISCOUNT = Change("What the customer pays.", "What the customer pays, after any discount.")
CHECK_QUANTITY = Change(
    "self.lines.append(",
    'if quantity < 1:\n            raise ValueError("quantity is below 1")\n        self.lines.append(',
)
ADD_TAX = Change("return amount.quantize", "amount += amount * SALES_TAX\n        return amount.quantize")
CHANGES = (TAKE_DISCOUNT, DESCRIBE_DISCOUNT, CHECK_QUANTITY, ADD_TAX)


class Screenplay:
    """The first card stays mid-turn, and so keeps its claim live, until `clash_over` is set."""

    def __init__(self, model: ScriptedModel, folder: Path) -> None:
        self.clash_over = threading.Event()
        self._cart = folder / CART
        self._first_edits = (Pause(), Pause())
        _cast(model, DISCOUNT, self._discount())
        _cast(model, QUANTITY, self._quantity())
        _cast(model, TAX, self._tax())
        threading.Thread(target=self._release_first_edits_together, daemon=True).start()

    def _discount(self) -> Iterator[Step]:
        yield read(self._cart)
        yield self._first_edits[0]
        yield from self._make(TAKE_DISCOUNT)
        while not self.clash_over.is_set():
            pause = Pause()
            threading.Thread(target=self._release_after_clash, args=[pause], daemon=True).start()
            yield pause
            yield read(self._cart)
        yield from self._make(DESCRIBE_DISCOUNT)
        yield _closing("Cart.total now takes off the discount for the cart's code.", "Discount applied")

    def _quantity(self) -> Iterator[Step]:
        yield read(self._cart)
        yield self._first_edits[1]
        yield from self._make(CHECK_QUANTITY)
        yield _closing("Cart.add now refuses a quantity below 1.", "Quantities checked")

    def _tax(self) -> Iterator[Step]:
        yield read(self._cart)
        yield from self._make(ADD_TAX)
        yield _closing("Cart.total now adds sales tax before rounding.", "Tax added")

    def _make(self, change: Change) -> Iterator[Step]:
        """The gate turns back a held edit whose function has changed; a real model then reads and retries."""
        for _ in range(_ATTEMPTS):
            yield edit(self._cart, change.old, change.new)
            if change.new in self._cart.read_text():
                return
            yield read(self._cart)

    def _release_first_edits_together(self) -> None:
        for pause in self._first_edits:
            pause.reached.wait()
        for pause in self._first_edits:
            pause.release()

    def _release_after_clash(self, pause: Pause) -> None:
        self.clash_over.wait(_LONGEST_SILENCE_SECONDS)
        pause.release()


def _cast(model: ScriptedModel, job: Job, steps: Iterator[Step]) -> None:
    script = model.script(job.prompt)

    def advance(_request: RequestBody) -> Step:
        script.add(advance)
        return next(steps, Say("The demo's script for this card has ended."))

    script.add(advance)


def _closing(summary: str, stage: str) -> Say:
    return Say(f"{summary}\n\nBOARD STATUS: column=review | stage={stage} | remaining=none")
