"""The cells of a notebook. What running a cell leaves behind is no change to it."""

import json
from hashlib import blake2b
from typing import Any

from weft_ls.symbols.grammars.grammar import Grammar, rows_of, text_of
from weft_ls.symbols.names import quoted
from weft_ls.symbols.ownership import Ownership, Reading, Region
from weft_ls.symbols.syntax import Syntax

_LEFT_BY_RUNNING = {"execution", "ExecuteTime", "collapsed", "scrolled"}


def read(grammar: Grammar, lines: list[str]) -> Reading | None:
    root = grammar.parse(rows_of(lines))
    if root.has_error:
        return None
    regions = []
    for _, captures in grammar.matches(root):
        node = captures["value"][0]
        try:
            value = json.loads(text_of(node))
            name, content = (_key(text_of(captures["key"][0])), value) if "key" in captures else _cell(value)
        except (ValueError, TypeError, AttributeError):
            return None
        start = node.start_point[0]
        regions.append(Region(name, start, node.end_point[0] + 1, start, _canonical(content)))
    if not regions and any(map(str.strip, lines)):
        return None
    regions.sort(key=lambda region: region.start)
    return Reading(Syntax((), valid=True), Ownership(regions, [], []))


def _key(text: str) -> str:
    return quoted(json.loads(text))


def _cell(cell: dict[str, Any]) -> tuple[str, object]:
    metadata = {key: value for key, value in cell.get("metadata", {}).items() if key not in _LEFT_BY_RUNNING}
    source = "".join(cell.get("source", ""))
    # A position would change with every cell added above. An id of zeros stands for one not yet drawn.
    has_id = str(cell.get("id") or "").strip("0") or cell.get("id") == "0"
    name = cell["id"] if has_id else blake2b(_canonical(source), digest_size=4).hexdigest()
    return quoted(f"cell {name}"), [cell.get("cell_type"), source, metadata, cell.get("attachments")]


def _canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()
