"""The claim rules' state, stored on every change and announced to the cards and files that show it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from pydantic import TypeAdapter

from weft_ls.claims import Decision, File, Holding, Rules, State, Wait
from weft_ls.system.store import Store
from weft_ls.workspace.cards import Cards, card_of
from weft_ls.workspace.events import Events

_FACT = "claims"
_STATE = TypeAdapter(State)


def move_claims(store: Store, moved: Callable[[str], str]) -> None:
    """Rename the trees in the stored state, before it is loaded."""
    state = _stored(store)
    places: list[Holding | Wait] = [*state.holdings, *state.waits]
    for place in places:
        place.file = File(moved(place.file.tree), place.file.path)
    for order in state.orders:
        order.taken = {File(moved(file.tree), file.path) for file in order.taken}
    for reservation in state.reservations:
        reservation.area = replace(reservation.area, tree=moved(reservation.area.tree))
    store.set_fact(_FACT, _STATE.dump_json(state))


class LiveClaims:
    rules: Rules
    decision: Decision

    def __init__(self, store: Store, events: Events, cards: Cards) -> None:
        self._store = store
        self._events = events
        self._cards = cards
        self._load()

    @contextlib.contextmanager
    def changing(self) -> Iterator[Rules]:
        """Decides as the block ends. Use it inside a transaction, and act on `decision.grants` there."""
        self._store.on_rollback(self._load)
        before = self._shown()
        yield self.rules
        self.decision = self.rules.decide()
        self._store.set_fact(_FACT, _STATE.dump_json(self.rules.state))
        changed = before ^ self._shown()
        for file in {file for file, _, _ in changed}:
            self._events.publish("file", str(file.location))
        for key in {key for _, involved, _ in changed for key in involved}:
            if card := card_of(key):
                self._cards.touch(card)

    def waits_of(self, holder: str) -> list[Wait]:
        return [wait for wait in self.rules.state.waits if wait.holder == holder]

    def waits_for(self, holder: str) -> list[Wait]:
        return [wait for wait in self.rules.state.waits if holder in self.decision.blockers[wait.id]]

    def files(self) -> set[File]:
        state = self.rules.state
        return {holding.file for holding in state.holdings} | {wait.file for wait in state.waits}

    def _shown(self) -> set[tuple[File, frozenset[str], object]]:
        """Each fact that a client draws: its file, the holders whose cards show it, and the rest of it."""
        shown: set[tuple[File, frozenset[str], object]] = {
            (holding.file, frozenset(), (holding.holder, frozenset(holding.symbols)))
            for holding in self.rules.state.holdings
        }
        for wait in self.rules.state.waits:
            involved = self.decision.blockers[wait.id] | {wait.holder}
            shown.add((wait.file, involved, (wait.id, wait.symbols, self.decision.unanswered.get(wait.id))))
        return shown

    def _load(self) -> None:
        self.rules = Rules(_stored(self._store))
        self.decision = self.rules.decide()


def _stored(store: Store) -> State:
    stored = store.fact(_FACT)
    return _STATE.validate_json(stored) if stored else State()
