"""The sections of a Markdown file, each from its heading to the next."""

from itertools import pairwise

from tree_sitter import Node

from weft_ls.symbols.grammars.grammar import Grammar, rows_of, text_of
from weft_ls.symbols.names import FRONT_MATTER, INTRODUCTION, quoted
from weft_ls.symbols.ownership import Ownership, Reading, Region
from weft_ls.symbols.syntax import Syntax


def read(grammar: Grammar, lines: list[str]) -> Reading:
    starts = {0: INTRODUCTION}
    above: dict[int, str] = {}
    matches = [captures for _, captures in grammar.matches(grammar.parse(rows_of(lines)))]
    for captures in sorted(matches, key=lambda captures: captures["section"][0].start_byte):
        node = captures["section"][0]
        if "name" not in captures:
            starts |= {0: FRONT_MATTER, node.end_point[0]: INTRODUCTION}
            continue
        if _is_quoted_or_listed(node):
            continue
        marker = text_of(captures["level"][0]).strip()
        level = {"=": 1, "-": 2}.get(marker[0], len(marker))
        title = text_of(captures["name"][0]).strip()
        if title.rstrip("#").endswith(" "):
            title = title.rstrip("#")
        # The title of the page stays out of its sections' names, or rewording it would claim them all.
        above = {outer: name for outer, name in above.items() if 1 < outer < level} | {level: quoted(title)}
        starts[node.start_point[0]] = ".".join(above.values())
    regions = []
    for start, end in pairwise([*starts, len(lines)]):
        filled = [line for line in range(start, min(end, len(lines))) if lines[line].strip()]
        if filled:
            regions.append(Region(starts[start], filled[0], filled[-1] + 1, filled[0]))
    return Reading(Syntax((), valid=True), Ownership(regions, [], []))


def _is_quoted_or_listed(heading: Node) -> bool:
    node = heading.parent
    while node is not None and node.type == "section":
        node = node.parent
    return node is not None and node.type != "document"
