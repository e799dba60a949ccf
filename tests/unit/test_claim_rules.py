import pytest

from weft_ls.claims import File, Rules, State

CART = File("/repo", "cart.py")
OTHER = File("/repo", "tax.py")


class Table:
    def __init__(self):
        self.rules = Rules(State())
        self.decision = self.rules.decide()

    def write(self, holder, *symbols, file=CART, patient=False):
        """Returns whether it went ahead."""
        wait = self.rules.request(holder, file, frozenset(symbols), patient=patient)
        self.decide()
        return wait not in self.rules.state.waits

    def decide(self):
        """Returns who was let through."""
        self.decision = self.rules.decide()
        for grant in self.decision.grants:
            self.rules.wrote(grant.wait.holder, grant.wait.file, grant.wait.symbols)
        return [grant.wait.holder for grant in self.decision.grants]

    def end_turn(self, holder):
        self.rules.end_turn(holder)
        return self.decide()

    def put_first(self, first, second):
        self.rules.put_first(first, second)
        return self.decide()

    @property
    def asking(self):
        return list(self.decision.unanswered.values())


@pytest.fixture
def table():
    table = Table()
    assert table.write("a", "total")
    return table


def test_a_write_that_meets_nothing_or_its_own_claim_goes_ahead(table):
    assert table.write("b", "count")
    assert table.write("a", "total")
    assert table.write("b", "total", file=OTHER)
    assert table.write("b")


def test_a_live_claim_in_another_worktree_holds_nobody(table):
    assert table.write("b", "total", file=File("/worktree", "cart.py"))


@pytest.mark.parametrize("symbol", ["total", "*", "total§1f"])
def test_a_live_claim_holds_the_write_and_asks(table, symbol):
    assert not table.write("b", symbol)
    assert table.asking == [{"a"}]


def test_an_unanswered_clash_clears_when_the_turn_ends(table):
    table.write("b", "total")
    assert table.end_turn("a") == ["b"]


def test_a_patient_write_asks_nothing(table):
    assert not table.write("b", "total", patient=True)
    assert table.asking == []


def test_waiters_are_served_in_order(table):
    for holder in "bcd":
        table.write(holder, "total")
    assert [table.end_turn(holder) for holder in "abc"] == [["b"], ["c"], ["d"]]


def test_others_first_stands_for_the_pair_until_a_turn_ends(table):
    table.write("a", "rate", file=OTHER)
    table.write("b", "total")
    assert table.put_first("a", "b") == []
    assert not table.write("b", "rate", file=OTHER)
    assert table.asking == []

    table.end_turn("b")
    assert not table.write("b", "total")
    assert table.asking == [{"a"}]


def test_this_first_takes_the_whole_file_until_the_turn_ends(table):
    table.write("b", "total")
    assert table.put_first("b", "a") == ["b"]
    assert table.write("a", "rate", file=OTHER)
    assert table.write("c", "count")
    assert not table.write("a", "add")
    assert table.asking == []
    assert table.end_turn("b") == ["a"]


def test_the_latest_answer_wins(table):
    table.write("b", "total")
    table.put_first("b", "a")
    table.write("a", "total")
    assert table.put_first("a", "b") == ["a"]
    assert not table.write("b", "total")


def test_the_write_that_would_close_a_loop_goes_ahead(table):
    table.write("b", "count")
    table.write("c", "add")
    assert not table.write("a", "count")
    assert not table.write("b", "add")
    assert table.write("c", "total")
    assert table.decision.grants[0].by_loop == {"a"}
    assert len(table.rules.state.waits) == 2


def test_breaking_a_loop_does_not_pass_a_holder_outside_it(table):
    table.write("b", "count")
    table.write("c", "add")
    table.write("a", "count")
    assert not table.write("b", "total", "add")
    assert table.end_turn("c") == ["b"]


def test_a_write_of_two_symbols_keeps_each_as_it_comes_free(table):
    table.write("b", "total", "count")
    table.write("c", "count")
    table.end_turn("a")
    assert not table.write("d", "total")
    assert table.end_turn("c") == ["b"]


def test_an_early_release_lets_the_waiter_through(table):
    table.write("a", "count")
    table.write("b", "total")
    table.rules.release("a", CART, "count")
    assert table.decide() == []
    table.rules.release("a", CART, "total")
    assert table.decide() == ["b"]


def test_releasing_a_taken_file_gives_it_back(table):
    table.write("b", "total")
    table.put_first("b", "a")
    table.write("a", "add")
    table.rules.release("b", CART)
    assert table.decide() == ["a"]


def test_handover_at_the_next_write(table):
    table.write("b", "total")
    table.rules.wrote("a", CART, frozenset({"count"}), hand_over=True)
    assert table.decide() == []
    table.rules.wrote("a", CART, frozenset({"total"}), hand_over=True)
    assert table.decide() == ["b"]


def test_a_write_that_never_happens_leaves_no_claim_but_keeps_earlier_ones(table):
    table.rules.request("a", CART, frozenset({"total", "count"}))
    table.rules.decide()
    table.rules.forget_unwritten("a", CART, frozenset({"total", "count"}))
    assert table.write("b", "count")
    assert not table.write("b", "total")
