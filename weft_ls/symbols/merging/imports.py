"""What each import statement of a file brings in."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.python.source import source_of
from weft_ls.symbols.text import indentation_width

TYPE_CHECKING_HEADER = re.compile(r"if [\w.]*TYPE_CHECKING:\s*(?:#.*\s*)?")

_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|/\*(?s:.*?)\*/""")
_LIST = re.compile(r"(?P<head>[^{}]*)\{(?P<members>[^{}]*)\}(?P<tail>[^{}]*)")
_SCRIPT_IMPORT = re.compile(r'(import(?: type)?) ?((?:\* as )?[\w$]+)?,? ?(?:\{\})? ?(from ?".*)')
_RUST_USE = re.compile(r"(.*\buse .*::)(\w+(?: as \w+)?|\*)")
_GO_IMPORT = re.compile(r'(?:import ?)?((\S+ )?"(?:.*/)??([^/]*?)(?:[./]v\d+)?")')
_GO_GROUP = re.compile(r"\s*import\s*\(")
_BOUND = re.compile(r"(?:(?:local|const|let|var|using) )([\w$]+) ?=.*|(?:import|use) .*[ .\\](\w+)")
_LAST_WORD = re.compile(r"[\w$]*$")
# The queries mark these as imports only so that nobody claims them.
_NOT_AN_IMPORT = re.compile(r"\s*(?:<\?|(?:public|private|protected)\b\W*$)")
_CONDITION = re.compile(r"\s*#\s*(if|el|endif)")


class Imported(NamedTuple):
    """One thing that a statement brings in. `name` is what it binds, where that is known."""

    guard: str
    """The conditions that it stands under."""
    source: str
    member: str
    name: str

    @property
    def unguarded(self) -> "Imported":
        return self._replace(guard="")

    @property
    def is_for_types(self) -> bool:
        return "TYPE_CHECKING" in self.guard


class Statement(NamedTuple):
    lines: range
    imported: tuple[Imported, ...]


def read_imports(language: str, outline: Outline) -> list[Statement]:
    statements = []
    guards = _preprocessor_conditions(outline.lines) if language in ("c", "cpp", "c_sharp") else {}
    for lines in dict.fromkeys(_statement_lines(language, outline)):
        text = "\n".join(outline.lines[lines.start : lines.stop])
        guard = guards.get(lines.start, "") if language == "go" or guards else _headers(outline, lines.start)
        found = _read_python(text) if language == "python" else _read_other(language, text)
        statements.append(Statement(lines, tuple(Imported(guard, *each) for each in found)))
    return statements


def expected(
    base: Counter[Imported], ours: Counter[Imported], theirs: Counter[Imported]
) -> Counter[Imported]:
    """What either side added, once, and nothing that either removed."""
    mine, other = ours - base, theirs - base
    wanted = base + (mine | other) - ((base - ours) | (base - theirs))
    had = {each.unguarded for each in base}
    for added, rival in ((mine, theirs), (other, ours)):
        has = {each.unguarded for each in rival}
        for each in added:
            was_removed = each.unguarded in had and each.unguarded not in has
            # What is imported for every use need not be imported for types as well.
            is_covered = each.is_for_types and each.unguarded in rival and each.unguarded not in base
            if was_removed or (is_covered and each not in rival):
                del wanted[each]
    return wanted


def without_comments(text: str) -> str:
    """For languages with C's comments. Every other character keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _statement_lines(language: str, outline: Outline) -> Iterator[range]:
    for lines in outline.imports:
        first = outline.lines[lines.start]
        if language == "go" and _GO_GROUP.match(first) and len(lines) > 1:
            yield from (
                range(line, line + 1) for line in lines if '"' in without_comments(outline.lines[line])
            )
        elif not _NOT_AN_IMPORT.match(first):
            yield lines


def _read_python(text: str) -> list[tuple[str, str, str]]:
    try:
        (node,) = ast.parse(source_of([text.strip()])).body
    except (SyntaxError, ValueError):
        node = None
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [(text.strip(), "", "")]
    source = "import" if isinstance(node, ast.Import) else f"from {'.' * node.level}{node.module or ''}"
    return [(source, ast.unparse(alias), alias.asname or alias.name.split(".")[0]) for alias in node.names]


def _read_other(language: str, text: str) -> list[tuple[str, str, str]]:
    code = " ".join(without_comments(text).replace("'", '"').split()).rstrip("; ")
    if language == "go" and (spec := _GO_IMPORT.fullmatch(code)):
        return [(spec[1], "", (spec[2] or spec[3]).strip(" _."))]
    members: list[str] = []
    if language != "bash" and (listed := _LIST.fullmatch(code)):
        members = [member.strip() for member in listed["members"].split(",") if member.strip()]
        code = f"{listed['head'].rstrip()}{{}}{listed['tail']}"
    elif language == "rust" and (single := _RUST_USE.fullmatch(code)):
        code, members = single[1] + "{}", [single[2]]
    if script := _SCRIPT_IMPORT.fullmatch(code):
        code = f"{script[1]} {script[3]}"
        members += [f"default {script[2]}"] if script[2] else []
    if not members:
        bound = _BOUND.fullmatch(code)
        return [(code, "", (bound[1] or bound[2]) if bound else "")]
    return [(code, member, "" if code.startswith("export") else _bound_by(member)) for member in members]


def _bound_by(member: str) -> str:
    name = "*" if member == "*" else _LAST_WORD.findall(member)[0]
    return "" if name in ("self", "_") else name


def _headers(outline: Outline, line: int) -> str:
    """The lines that open the blocks around a line."""
    headers = []
    depth = indentation_width(outline.lines[line])
    while depth and line:
        line -= 1
        text = outline.lines[line]
        if text.strip()[:1] not in ("", "#", "/", ")") and indentation_width(text) < depth:
            headers.append(_spelled_alike(text))
            depth = indentation_width(text)
    return "\n".join(headers)


def _spelled_alike(header: str) -> str:
    code = header.partition("#")[0].strip()
    return "if TYPE_CHECKING:" if TYPE_CHECKING_HEADER.fullmatch(code) else code


def _preprocessor_conditions(lines: list[str]) -> dict[int, str]:
    conditions = {}
    around: list[str] = []
    for number, line in enumerate(lines):
        if found := _CONDITION.match(line):
            closed = around.pop() if around and found[1] != "if" else ""
            around += [] if found[1] == "endif" else [closed + line.strip()]
        conditions[number] = "\n".join(around)
    return conditions
