"""A Python file of any length, distinct edits to it, and the baseline: one `ast.parse` of it."""

import ast
import gc
import random
import statistics
import time
from collections.abc import Iterator

_METHODS_PER_CLASS = 8
_CLASS = '''

class Account{number}:
    """The entries of one account, and the sums over them."""

    currency = "EUR"
'''
_METHOD = '''
    def balance_{number}(self, entries, rate=0.2):
        """Add up the entries that count, with tax."""
        total = {number}  # start {number}
        for entry in entries:
            if entry.amount > 0 and not entry.void:
                total += entry.amount * (1 + rate)
        self.cache[{number}] = round(total, 2)
        return total
'''


def python_file(lines: int = 2500) -> str:
    text = '"""Accounts."""\n\nimport math\n'
    number = 0
    while text.count("\n") < lines:
        if number % _METHODS_PER_CLASS == 0:
            text += _CLASS.format(number=number)
        text += _METHOD.format(number=number)
        number += 1
    return text


def edits(text: str, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Endless (old, new) strings. Each old one occurs once, and each edit adds a line to a random method."""
    methods = text.count("    def ")
    chance = random.Random(seed)
    for step in range(2**31):
        old = f"  # start {chance.randrange(methods)}\n"
        yield old, f"{old}        total += math.floor({step})\n"


def parse_seconds(text: str, rounds: int = 21) -> float:
    """The median time of `ast.parse`. The collector is off, or a large process would flatter the ratios."""
    times = []
    gc.disable()
    for _ in range(rounds):
        began = time.perf_counter()
        ast.parse(text)
        times.append(time.perf_counter() - began)
    gc.enable()
    return statistics.median(times)
