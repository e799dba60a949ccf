"""A program's arguments, split into options and operands in the manner of getopt."""

from collections.abc import Sequence


class Arguments:
    def __init__(
        self, words: Sequence[str], valued: str = "", *, attached: str = "", stop_at_operand: bool = False
    ) -> None:
        """`valued` lists the options that take a value; `attached`, those whose value is in their word."""
        self.operands: list[str] = []
        self.dashes: int | None = None
        """How many operands came before `--`."""
        self._options: dict[str, str] = {}
        self._valued, self._attached = valued.split(), attached.split()
        rest = list(reversed(words))
        while rest:
            word = rest.pop()
            if word == "--":
                self.dashes = len(self.operands)
                break
            if word.startswith("-") and word != "-":
                self._take_option(word, rest)
                continue
            self.operands.append(word)
            if stop_at_operand:
                break
        self.operands += reversed(rest)

    def has(self, names: str) -> bool:
        return self.value(names) is not None

    def value(self, names: str) -> str | None:
        return next((self._options[name] for name in names.split() if name in self._options), None)

    def _take_option(self, word: str, rest: list[str]) -> None:
        if word.startswith("--") or word in self._valued:
            name, equals, value = word.partition("=")
            self._options[name] = rest.pop() if name in self._valued and not equals and rest else value
            return
        for position, letter in enumerate(word[1:], 2):
            name, value = f"-{letter}", word[position:]
            if name in self._valued or name in self._attached:
                self._options[name] = value or (rest.pop() if rest and name in self._valued else "")
                return
            self._options[name] = ""
