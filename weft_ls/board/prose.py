"""Small pieces of English that every layer needs. Imports little, since each command loads it."""

import re


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(count: int, noun: str) -> str:
    """`1 card`, `1,200 file histories`"""
    plural = re.sub(r"(?<![aeou])y$", "ie", noun) + "s"
    return f"{count:,} {noun if count == 1 else plural}"
