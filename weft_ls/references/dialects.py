"""The languages whose references are followed."""

from typing import NamedTuple

from weft_ls.references.model import EXPORT


class Dialect(NamedTuple):
    suffixes: tuple[str, ...]
    constructor: str
    export_mark: str
    """What a name that other files see begins with."""
    folder_stem: str
    """Of the file that is imported by its folder's name."""


PYTHON = Dialect((".py", ".pyi", ".pyw"), "__init__", "", "__init__")
SCRIPTS = Dialect(
    (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"), "constructor", EXPORT, "index"
)


def dialect_of(path: str) -> Dialect | None:
    return next((dialect for dialect in (PYTHON, SCRIPTS) if path.endswith(dialect.suffixes)), None)
