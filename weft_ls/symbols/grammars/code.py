"""The symbols of a program or a file of keys."""

from weft_ls.symbols.grammars.grammar import Grammar, rows_of
from weft_ls.symbols.grammars.items import Item, find_items, nest
from weft_ls.symbols.grammars.owners import assign_owners
from weft_ls.symbols.grammars.repair import repair
from weft_ls.symbols.ownership import Reading
from weft_ls.symbols.syntax import Syntax


def read(grammar: Grammar, lines: list[str]) -> Reading:
    rows = rows_of(lines) or [b""]
    root = grammar.parse(rows)
    valid = not root.has_error
    taken_out: list[Item] = []
    if not valid:
        repaired, taken_out = repair(grammar, rows, root)
        root = grammar.parse(repaired)
    items = [item for item in find_items(grammar, root) + taken_out if item.start[0] < len(rows)]
    for item in items:
        item.end = min(item.end, (len(rows) - 1, len(rows[-1])))
    return Reading(Syntax((), valid), assign_owners(rows, nest(items)))
