"""Random writes, answers and stops against the claim rules, judged by a model kept outside them."""

import graphlib
import itertools
import random
from collections import Counter

import pytest
from pydantic import TypeAdapter

from weft_ls.claims import File, Rules, State

HOLDERS = "abcde"
FILES = [File("/repo", "one.py"), File("/repo", "two.py"), File("/worktree", "one.py")]
SYMBOLS = ["f", "g", "h"]
STORED = TypeAdapter(State)


def meet(some, others):
    return bool(some and others and ("*" in some or "*" in others or set(some) & set(others)))


class Simulation:
    def __init__(self, seed, holders=HOLDERS):
        self.random = random.Random(seed)
        self.holders = holders
        self.rules = Rules(State())
        self.written = {}
        """(holder, file): the symbols that it wrote in this turn and has not given up."""
        self.answers = set()
        self.excused = set()
        """Pairs that an answer or a loop let into the same code."""
        self.seen = Counter()
        self.decision = self.rules.decide()

    @property
    def waits(self):
        return self.rules.state.waits

    def free_holders(self):
        return [holder for holder in self.holders if all(wait.holder != holder for wait in self.waits)]

    def step(self):
        moves = [self.write, self.answer, self.stop, self.release, self.cancel, self.restart]
        self.random.choices(moves, [12, 3, 2, 1, 1, 1])[0]()
        self.decide()

    def write(self):
        # A card that waits can still write, through a subagent.
        holder = self.random.choice(self.free_holders() * 4 + list(self.holders))
        symbols = (
            ["*"] if self.random.random() < 0.08 else self.random.sample(SYMBOLS, self.random.randint(0, 2))
        )
        file = self.random.choices(FILES, [4, 2, 1])[0]
        self.rules.request(holder, file, frozenset(symbols), patient=self.random.random() < 0.2)

    def answer(self):
        if self.waits:
            wait = self.random.choice(self.waits)
            pair = [wait.holder, self.random.choice(sorted(self.decision.blockers[wait.id]))]
            first, second = self.random.sample(pair, 2)
            self.answers = self.answers - {(second, first)} | {(first, second)}
            self.rules.put_first(first, second)

    def stop(self, holder=None):
        holder = holder or self.random.choice(self.holders)
        self.written = {key: symbols for key, symbols in self.written.items() if key[0] != holder}
        self.answers = {pair for pair in self.answers if holder not in pair}
        self.excused = {pair for pair in self.excused if holder not in pair}
        self.rules.end_turn(holder)

    def release(self):
        key = self.random.choice(self.holders), self.random.choice(FILES)
        self.written.pop(key, None)
        self.rules.release(*key)

    def cancel(self):
        if self.waits:
            self.rules.withdraw(self.random.choice(self.waits))

    def restart(self):
        self.rules = Rules(STORED.validate_json(STORED.dump_json(self.rules.state)))

    def decide(self):
        self.decision = self.rules.decide()
        for grant in self.decision.grants:
            wait = grant.wait
            assert {(wait.holder, other) for other in grant.by_answer} <= self.answers
            for other in grant.by_loop:
                assert self.waits_for(other, wait.holder) or len(self.decision.grants) > 1
            self.excused |= {frozenset({wait.holder, other}) for other in grant.by_answer | grant.by_loop}
            self.written.setdefault((wait.holder, wait.file), set()).update(wait.symbols)
            self.rules.wrote(wait.holder, wait.file, wait.symbols)
            self.seen.update(answer=bool(grant.by_answer), loop=bool(grant.by_loop))
        self.seen.update(held=len(self.waits))
        self.check_no_deadlock()
        self.check_no_unexcused_sharing()

    def graph(self):
        graph = {holder: set() for holder in self.holders}
        for wait in self.waits:
            graph[wait.holder] |= self.decision.blockers[wait.id]
        return graph

    def waits_for(self, holder, other):
        return any(blocker == other or self.waits_for(blocker, other) for blocker in self.graph()[holder])

    def check_no_deadlock(self):
        assert all(self.decision.blockers[wait.id] for wait in self.waits)
        graphlib.TopologicalSorter(self.graph()).prepare()

    def check_no_unexcused_sharing(self):
        for ((one, file), some), ((other, its_file), others) in itertools.combinations(
            self.written.items(), 2
        ):
            if file == its_file and meet(some, others):
                assert frozenset({one, other}) in self.excused


@pytest.mark.parametrize("seed", range(60))
def test_no_deadlock_and_no_two_holders_unless_the_rules_allow_it(seed):
    simulation = Simulation(seed)
    for _ in range(400):
        simulation.step()
    assert min(simulation.seen[kind] for kind in ("answer", "loop", "held")) > 0

    # With nobody answering, every held write gets through as the turns in its way end.
    while simulation.waits:
        blockers = set().union(*simulation.decision.blockers.values())
        simulation.stop(min(blockers & set(simulation.free_holders())))
        simulation.decide()


@pytest.mark.parametrize("seed", range(100))
def test_no_waiter_starves_while_others_keep_coming_for_its_symbols(seed):
    simulation = Simulation(seed, holders="abcd")
    rules, file = simulation.rules, FILES[0]
    for holder, symbol in zip("ab", SYMBOLS, strict=False):
        rules.request(holder, file, frozenset({symbol}))
    wanted = simulation.random.choice([SYMBOLS, SYMBOLS[:2], ["*"]])
    waiter = rules.request("waiter", file, frozenset(wanted))
    rules.decide()

    # In each round every rival ends its turn and at once wants something again.
    for _ in range(len(SYMBOLS)):
        for holder in simulation.random.sample("abcd", 4):
            rules.end_turn(holder)
            rules.decide()
            rules.request(holder, file, frozenset({simulation.random.choice(SYMBOLS)}))
            rules.decide()
    assert waiter not in rules.state.waits
