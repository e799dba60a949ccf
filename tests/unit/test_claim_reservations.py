"""Explicit claims under the claim rules."""

import pytest

from weft_ls.claims import Area, File, Reservation, Rules, State

CART = File("/repo", "shop/cart.py")
SHOP = Reservation("ada", Area("/repo", "shop/**", glob=True))
TOTAL = Reservation("ada", Area(*CART, symbols=frozenset({"total"})))


def granted(rules):
    return [grant.wait.holder for grant in rules.decide().grants]


@pytest.mark.parametrize(
    ("reservation", "symbols", "held"),
    [
        (SHOP, {"count"}, True),
        (SHOP, set(), True),
        (TOTAL, {"total"}, True),
        (TOTAL, {"*"}, True),
        (TOTAL, {"count"}, False),
        (TOTAL, set(), False),
    ],
)
def test_which_writes_an_explicit_claim_holds(reservation, symbols, held):
    rules = Rules(State(reservations=[reservation]))
    rules.request("card", CART, frozenset(symbols))
    assert granted(rules) == ([] if held else ["card"])


def test_it_outlasts_its_holders_turn_and_then_goes_to_the_longest_waiter():
    rules = Rules(State(reservations=[SHOP]))
    for holder in ("first", "second", "ada"):
        rules.request(holder, CART, frozenset({"total"}))
    assert granted(rules) == ["ada"]
    rules.end_turn("ada")
    assert granted(rules) == []
    rules.unreserve([SHOP])
    assert granted(rules) == ["first"]


def test_this_first_passes_it_and_takes_the_file():
    rules = Rules(State(reservations=[SHOP]))
    rules.request("card", CART, frozenset({"total"}))
    rules.put_first("card", "ada")
    assert granted(rules) == ["card"]
    rules.request("ada", CART, frozenset({"count"}))
    assert granted(rules) == []
