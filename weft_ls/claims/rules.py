"""The claim rules. Change the state through these methods, then call `decide`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from weft_ls.claims.files import File
from weft_ls.claims.state import Decision, Grant, Holding, Order, Reservation, State, Wait
from weft_ls.symbols.names import WHOLE_FILE, covers, meeting


class Rules:
    def __init__(self, state: State) -> None:
        self.state = state

    def request(self, holder: str, file: File, symbols: frozenset[str], *, patient: bool = False) -> Wait:
        """Every write joins the queue; `decide` grants at once one that meets nothing."""
        self.state.last_wait += 1
        wait = Wait(self.state.last_wait, holder, file, symbols, patient)
        self.state.waits.append(wait)
        return wait

    def withdraw(self, wait: Wait) -> None:
        self.state.waits = [other for other in self.state.waits if other.id != wait.id]
        self.forget_unwritten(wait.holder, wait.file, wait.symbols)

    def put_first(self, first: str, second: str) -> None:
        """The latest answer for a pair reverses the one before, and the files taken change hands."""
        for order in self.state.orders:
            if {order.first, order.second} == {first, second}:
                order.first, order.second = first, second
                return
        self.state.orders.append(Order(first, second))

    def wrote(self, holder: str, file: File, symbols: frozenset[str], *, hand_over: bool = False) -> None:
        """With `hand_over`, what someone already waits for passes on with this write."""
        holding = self._holding(holder, file)
        holding.symbols |= symbols
        holding.written |= symbols
        if hand_over:
            awaited = {
                symbol
                for wait in self.state.waits
                if wait.file == file and wait.holder != holder
                for symbol in wait.symbols
            }
            self._drop(holding, meeting(symbols, awaited))

    def forget_unwritten(self, holder: str, file: File, symbols: frozenset[str]) -> None:
        """The write that these symbols were claimed for will not happen."""
        holding = self._holding(holder, file)
        self._drop(holding, meeting(holding.symbols - holding.written, symbols))

    def release(self, holder: str, file: File | None = None, symbol: str | None = None) -> None:
        """Give claims up early. A file that the holder took goes back with its last claim there."""
        for holding in self.holdings(holder=holder, file=file):
            self._drop(holding, {name for name in holding.symbols if symbol is None or covers(symbol, name)})
        kept = {holding.file for holding in self.holdings(holder=holder) if holding.symbols}
        for order in self.state.orders:
            if order.first == holder:
                order.taken = {taken for taken in order.taken if taken in kept or file not in (None, taken)}

    def reserve(self, reservation: Reservation) -> None:
        """Claiming an area again renews the claim."""
        holder, area = reservation.holder, reservation.area
        kept = [other for other in self.state.reservations if (other.holder, other.area) != (holder, area)]
        self.state.reservations = [*kept, reservation]

    def unreserve(self, reservations: list[Reservation]) -> None:
        self.state.reservations = [other for other in self.state.reservations if other not in reservations]

    def end_turn(self, holder: str) -> None:
        self.unreserve([one for one in self.reservations(holder=holder) if not one.outlasts_turn])
        self.state.waits = [wait for wait in self.state.waits if wait.holder != holder]
        self.state.orders = [
            order for order in self.state.orders if holder not in (order.first, order.second)
        ]
        self.release(holder)

    def decide(self) -> Decision:
        """Grant every write that may go ahead, longest waiter first, and say what holds the rest."""
        grants = []
        while True:
            grant, blockers = self._next_grant()
            if grant is None:
                break
            self._apply(grant)
            grants.append(grant)
        self.state.holdings = [holding for holding in self.state.holdings if holding.symbols]
        unanswered = {
            wait.id: open_with
            for wait in self.state.waits
            if not wait.patient
            and (open_with := frozenset(h for h in blockers[wait.id] if not self._order(h, wait.holder)))
        }
        return Decision(grants, blockers, unanswered)

    def holdings(self, *, holder: str | None = None, file: File | None = None) -> list[Holding]:
        return [
            holding
            for holding in self.state.holdings
            if holder in (None, holding.holder) and file in (None, holding.file)
        ]

    def reservations(self, *, holder: str | None = None, file: File | None = None) -> list[Reservation]:
        return [
            reservation
            for reservation in self.state.reservations
            if holder in (None, reservation.holder) and (file is None or reservation.area.includes(file))
        ]

    def live_in(self, file: File) -> dict[str, set[str]]:
        """Each holder's live claims in the file, whether it wrote there or claimed it explicitly."""
        live = {holding.holder: set(holding.symbols) for holding in self.holdings(file=file)}
        for reservation in self.reservations(file=file):
            live.setdefault(reservation.holder, set()).update(reservation.area.symbols)
        return live

    def rivals(self, holder: str, file: File, symbols: Iterable[str]) -> dict[str, set[str]]:
        """Other holders' live claims that these symbols meet, by holder."""
        return {
            other: met
            for other, held in self.live_in(file).items()
            if other != holder and (met := meeting(held, symbols))
        }

    def in_the_way(self, wait: Wait) -> set[str]:
        """The rivals that no answer lets it pass, and whoever took the file from it."""
        takers = {
            order.first
            for order in self.state.orders
            if order.second == wait.holder and wait.file in order.taken
        }
        return {rival for rival in self._met_by(wait) if not self._order(wait.holder, rival)} | takers

    def _met_by(self, wait: Wait) -> set[str]:
        """A write of imports alone touches no symbol, but a file that was claimed whole has no such gap."""
        if wait.symbols:
            return set(self.rivals(wait.holder, wait.file, self._unclaimed(wait)))
        reservations = self.reservations(file=wait.file)
        return {one.holder for one in reservations if WHOLE_FILE in one.area.symbols} - {wait.holder}

    def _next_grant(self) -> tuple[Grant | None, dict[int, frozenset[str]]]:
        # Waits enter the graph oldest first, so the one that closes a loop is the youngest in it.
        waits_for: dict[str, set[str]] = defaultdict(set)
        blockers = {}
        for wait in self.state.waits:
            in_the_way = self.in_the_way(wait)
            by_loop = {other for other in in_the_way if _reaches(waits_for, other, wait.holder)}
            if in_the_way == by_loop:
                by_answer = self._met_by(wait) - in_the_way
                return Grant(wait, frozenset(by_answer), frozenset(by_loop)), {}
            blockers[wait.id] = frozenset(in_the_way - by_loop)
            waits_for[wait.holder] |= blockers[wait.id]
        return None, blockers

    def _apply(self, grant: Grant) -> None:
        wait = grant.wait
        self.state.waits.remove(wait)
        self._holding(wait.holder, wait.file).symbols |= wait.symbols
        for order in self.state.orders:
            if order.first == wait.holder and order.second in grant.by_answer:
                order.taken.add(wait.file)

    def _drop(self, holding: Holding, symbols: set[str]) -> None:
        """Each freed symbol goes at once to its longest waiter, even one that still waits for others.

        Otherwise a write of two symbols could starve, each being taken while it waits for the other.
        """
        holding.symbols -= symbols
        holding.written -= symbols
        for wait in self.state.waits:
            if wait.file != holding.file:
                continue
            for freed in sorted(symbols):
                for wanted in meeting(wait.symbols, [freed]):
                    narrower = wanted if covers(freed, wanted) else freed
                    if not self.rivals(wait.holder, wait.file, [narrower]):
                        self._holding(wait.holder, wait.file).symbols.add(narrower)

    def _unclaimed(self, wait: Wait) -> list[str]:
        own = [
            name for holding in self.holdings(holder=wait.holder, file=wait.file) for name in holding.symbols
        ]
        return [symbol for symbol in wait.symbols if not any(covers(name, symbol) for name in own)]

    def _holding(self, holder: str, file: File) -> Holding:
        for holding in self.holdings(holder=holder, file=file):
            return holding
        self.state.holdings.append(Holding(holder, file))
        return self.state.holdings[-1]

    def _order(self, first: str, second: str) -> bool:
        return any((order.first, order.second) == (first, second) for order in self.state.orders)


def _reaches(edges: Mapping[str, set[str]], start: str, goal: str) -> bool:
    seen, frontier = {start}, [start]
    while frontier:
        onward = edges.get(frontier.pop(), set()) - seen
        seen |= onward
        frontier.extend(onward)
    return goal in seen
