"""One write, looked at closely: whether it broke the file's syntax, and the definitions on either side."""

import ast
import functools
import re
import warnings

from weft_ls.references.checked import syntax_of
from weft_ls.references.data_faults import json_fault, toml_fault, yaml_fault
from weft_ls.references.dialects import PYTHON, dialect_of
from weft_ls.references.findings import Fault, Inspection
from weft_ls.references.grammar_faults import grammar_fault
from weft_ls.references.grammars import clean, parse
from weft_ls.references.model import Definitions
from weft_ls.references.reading import surface_of
from weft_ls.symbols.text import difference, is_parseable

_TEMPLATE_MARKS = re.compile(r"(?<!\$)\{\{|\{%|<%")


def inspect(path: str, before: str | None, after: str | None, last_sound: str | None = None) -> Inspection:
    """None is no file. `last_sound` stands in for a `before` whose definitions cannot be told."""
    fault = None if after is None else fault_made(path, before or "", after)
    if fault or dialect_of(path) is None:
        return Inspection(fault)
    old = definitions_in(path, before)
    if old is None and last_sound is not None:
        old = definitions_in(path, last_sound)
    return Inspection(None, old, definitions_in(path, after))


def definitions_in(path: str, text: str | None) -> Definitions | None:
    if text is None:
        return {}
    surface = surface_of(path, text)
    # tree-sitter passes wrong indentation, which may have moved definitions into one another.
    if not surface.sound or (dialect_of(path) is PYTHON and _python_fault(clean(text))):
        return None
    return surface.definitions


def fault_made(path: str, before: str, after: str) -> Fault | None:
    """None if the file did not parse before either."""
    syntax = syntax_of(path)
    if syntax is None or not (is_parseable(before) and is_parseable(after)):
        return None
    old, new = clean(before), clean(after)
    try:
        match syntax:
            case "python":
                return _python_fault_made(old, new)
            case "json":
                lenient = json_fault(path, old) is not None
                fault = json_fault(path, new, had_comments=lenient)
                return None if json_fault(path, old, had_comments=True) else fault
            case "toml" | "yaml" if _TEMPLATE_MARKS.search(new) and not _TEMPLATE_MARKS.search(old):
                return None
            case "toml":
                return None if toml_fault(old) else toml_fault(new)
            case "yaml":
                # PyYAML reads YAML 1.1, and the grammar 1.2.
                fault = yaml_fault(new)
                return fault if fault and parse("yaml", new).has_error and not yaml_fault(old) else None
        return grammar_fault(syntax, old, new)
    except RecursionError:
        return None


def _python_fault_made(old: str, new: str) -> Fault | None:
    fault = _python_fault(new)
    if fault is None or _python_fault(old):
        return None
    if _interpreter_fault(old) is None:
        return fault
    # The interpreter stops at the file's newer syntax, and libcst's line can be far off.
    fault = _libcst_fault(new) or fault
    start, _, end = difference(old.split("\n"), new.split("\n"))
    return fault._replace(line=max(start, min(fault.line, end - 1)))


def _python_fault(source: str) -> Fault | None:
    """libcst knows syntax that is newer than the interpreter."""
    fault = _interpreter_fault(source)
    return fault if fault and _libcst_fault(source) else None


@functools.lru_cache(maxsize=8)
def _interpreter_fault(source: str) -> Fault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        return Fault((error.lineno or 1) - 1, error.msg)
    except (RecursionError, MemoryError):
        return None
    return None


@functools.lru_cache(maxsize=8)
def _libcst_fault(source: str) -> Fault | None:
    import libcst

    try:
        with warnings.catch_warnings(action="ignore"):
            libcst.parse_module(source)
    except libcst.ParserSyntaxError as error:
        cause = error.message.partition("tokenizer error: ")[2]
        return Fault(error.raw_line - 1, cause or "invalid syntax")
    except (SyntaxError, libcst.CSTLogicError) as error:
        return Fault(0, str(error))
    return None
