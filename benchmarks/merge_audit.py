"""Whether a merge is wrong, judged with none of Weft's code: by the compiler and a plain tree-sitter walk.

It knows Python, TypeScript, JavaScript and Go.
"""

import re
import warnings
from collections import Counter
from functools import cache, lru_cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

GRAMMARS = {
    ".py": ("python", "language"),
    ".ts": ("typescript", "language_typescript"),
    ".tsx": ("typescript", "language_tsx"),
    ".js": ("javascript", "language"),
    ".go": ("go", "language"),
}
_DEFINITION = re.compile(r"(function|method|class|interface|enum)_(definition|declaration)|type_spec")
_IMPORT = re.compile(r"(future_)?import_(from_)?statement|import_declaration")
_IMPORTED = (
    "dotted_name",
    "aliased_import",
    "wildcard_import",
    "import_specifier",
    "export_specifier",
    "import_spec",
)


class Facts(NamedTuple):
    errors: int
    definitions: Counter[str]
    imports: Counter[str]
    lines: Counter[str]
    """Those with a word in them, outside imports."""
    bodies: Counter[str]


def wrongs(path: str, base: str, ours: str, theirs: str, merged: str) -> list[str]:
    was, mine, other, now = (facts(path, text) for text in (base, ours, theirs, merged))
    # The methods of a class that a side renamed go by their own names.
    lasting = mine.definitions & other.definitions
    was, mine, other, now = (_without_other_classes(each, lasting) for each in (was, mine, other, now))
    found = ["does not parse"] if now.errors > max(mine.errors, other.errors) else []
    for kind in ("definitions", "imports", "lines"):
        old, one, two, new = (getattr(each, kind) for each in (was, mine, other, now))
        for item in old | one | two | new:
            changes = one[item] - old[item], two[item] - old[item]
            # A change that both made counts once. Two equal lines, though, may be two changes.
            once = sum(changes) if changes[0] * changes[1] <= 0 else max(changes, key=abs)
            allowed = sorted((once, sum(changes) if kind == "lines" else once))
            if new[item] - old[item] < allowed[0]:
                found.append(f"lost from {kind}: {item}")
            elif new[item] - old[item] > allowed[1]:
                found.append(f"doubled or brought back in {kind}: {item}")
    return found


def differ_only_in_order(path: str, one: str, other: str) -> bool:
    """Of definitions and imports. Blank lines and the layout of imports do not count either."""
    return facts(path, one) == facts(path, other)


@lru_cache(maxsize=8)
def facts(path: str, text: str) -> Facts:
    source = text.encode("utf-8", "replace")
    root = _parser(PurePosixPath(path).suffix).parse(source).root_node
    found = Facts(
        root.has_error + (path.endswith(".py") and not is_python(source)), *(Counter() for _ in range(4))
    )
    rows = source.split(b"\n")
    _walk(root, "", found, rows)
    found.lines.update(row.rstrip(b", \t\r").decode() for row in rows if re.search(rb"\w", row))
    return found


def _without_other_classes(found: Facts, classes: Counter[str]) -> Facts:
    names = (name.rpartition(".") for name in found.definitions.elements())
    return found._replace(
        definitions=Counter((owner if owner in classes else "") + dot + name for owner, dot, name in names)
    )


def _walk(node: Node, scope: str, found: Facts, rows: list[bytes]) -> None:
    for child in node.named_children:
        name = child.child_by_field_name("name")
        if _IMPORT.fullmatch(child.type) or child.child_by_field_name("source"):
            found.imports.update(_imports(child))
            for row in range(child.start_point[0], child.end_point[0] + 1):
                rows[row] = b""
        elif name is not None and _DEFINITION.fullmatch(child.type):
            receiver = _text(child.child_by_field_name("receiver")).rpartition(" ")[2].strip("(*)")
            found.definitions[scope + receiver + _text(name)] += 1
            if child.type.startswith("class"):
                _walk(child, f"{scope}{_text(name)}.", found, rows)
            else:
                found.bodies[scope + _text(child)] += 1
        else:
            _walk(child, scope, found, rows)


def _imports(statement: Node) -> list[str]:
    module = statement.child_by_field_name("module_name") or statement.child_by_field_name("source")
    names, unseen = [], list(statement.named_children)
    while unseen:
        node = unseen.pop()
        if node.type in (*_IMPORTED, "identifier") and node != module:
            names.append(_text(node))
        elif node != module:
            unseen += node.named_children
    source = _text(module).strip("'\"")
    return [f"{source} {name}" for name in names or [""]]


def _text(node: Node | None) -> str:
    return " ".join((node.text or b"").decode().split()) if node else ""


def is_python(source: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "merged", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


@cache
def _parser(suffix: str) -> Parser:
    package, entry = GRAMMARS[suffix]
    return Parser(Language(getattr(import_module(f"tree_sitter_{package}"), entry)()))
