"""Names that one side took away while the other side wrote code that uses them."""

import builtins
import re
from typing import TYPE_CHECKING

from weft_ls.symbols.grammars.grammar import rows_of
from weft_ls.symbols.languages import language_of
from weft_ls.symbols.merging.lines import differences
from weft_ls.symbols.merging.versions import Version, Versions
from weft_ls.symbols.python.source import source_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Elsewhere a definition can move to another file of its package, and need no import.
_SEE_ONLY_THEIR_FILE = ("python", "javascript", "typescript")
_WORD = re.compile(r"[\w$]+")
_IDENTIFIERS = (
    "identifier",
    "type_identifier",
    "package_identifier",
    "shorthand_property_identifier",
    "name",
)
_DECLARING = re.compile(
    r"declarat|definition|parameter|pattern|_item$|_spec$|assignment$|^for_|clause$|^arrow_"
)
_DECLARED = (None, "name", "pattern", "left", "declarator", "parameter")


def unmet_needs(versions: Versions, merged: Version) -> set[str]:
    if any(each.name == "*" for each in merged.imported):
        return set()
    unmet: set[str] = set()
    for remover, user in (versions[1:], versions[:0:-1]):
        lost = {
            name
            for at_run_time in (False, True)
            for name in _bound(user, at_run_time) - _bound(merged, at_run_time)
        }
        if merged.language == "python":
            # Code that runs on import also needs a name to be bound above it.
            lost |= _moved(user, merged)
        written = set(merged.outline.lines) - set(remover.outline.lines)
        suspects = lost & {word for line in written for word in _WORD.findall(line)} if lost else lost
        if suspects and (suspects := _unbound(merged, suspects)):
            unmet |= suspects - _unbound(remover, suspects) - _unbound(user, suspects)
    return unmet


def _bound(version: Version, at_run_time: bool) -> set[str]:
    imported = {each.name for each in version.imported if not (at_run_time and each.is_for_types)}
    return imported | (version.top_level_names if version.language in _SEE_ONLY_THEIR_FILE else set())


def _moved(before: Version, after: Version) -> set[str]:
    old, new = _in_order(before), _in_order(after)
    changes = differences(old, new)
    return {name for change in changes for name in old[change.old_start : change.old_end]}


def _in_order(version: Version) -> list[str]:
    places = [(region.start, region.name) for region in version.outline.regions if "." not in region.name]
    places += [
        (statement.lines.start, each.name) for statement in version.imports for each in statement.imported
    ]
    return list(dict.fromkeys(name for _, name in sorted(places)))


def _unbound(version: Version, names: set[str]) -> set[str]:
    if version.language == "python" and (found := _unbound_in_python(version, names)) is not None:
        return found
    return _unbound_by_grammar(version, names - _bound(version, at_run_time=False))


def _unbound_in_python(version: Version, names: set[str]) -> set[str] | None:
    import libcst as cst
    from libcst.metadata import GlobalScope, MetadataWrapper, ScopeProvider

    from weft_ls.symbols.python.with_tree_sitter import is_shallow

    if not is_shallow(version.outline.lines):
        return None
    try:
        module = cst.parse_module(source_of(version.outline.lines))
        scopes = set(MetadataWrapper(module, unsafe_skip_copy=True).resolve(ScopeProvider).values())
    except (cst.ParserSyntaxError, cst.CSTLogicError, SyntaxError, ValueError, TypeError, RecursionError):
        return None
    only_for_types = _bound(version, at_run_time=False) - _bound(version, at_run_time=True)
    return {
        name
        for scope in filter(None, scopes)
        for name in names
        for access in scope.accesses[name]
        if not access.referents
        or (
            name in only_for_types
            and isinstance(access.node, cst.Name)
            and not access.is_annotation
            and all(isinstance(referent.scope, GlobalScope) for referent in access.referents)
        )
    }


def _unbound_by_grammar(version: Version, names: set[str]) -> set[str]:
    """Knows no scopes, so a name that is declared anywhere in the file counts as bound."""
    language = language_of(version.path, version.text)
    if language is None:
        return set()
    rows = rows_of(version.outline.lines)
    root = language.grammar.parse(rows)
    unbound = set()
    for name in names - set(dir(builtins) if version.language == "python" else ()):
        word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode("utf-8", "replace")))
        nodes = [
            root.descendant_for_point_range((row, found.start()), (row, found.end()))
            for row, text in enumerate(rows)
            for found in word.finditer(text)
        ]
        uses = [node for node in nodes if node and node.type in _IDENTIFIERS and not _is_member(node)]
        if uses and not any(map(_is_declared, uses)):
            unbound.add(name)
    return unbound


def _is_member(node: "Node") -> bool:
    is_keyword = node.parent is not None and node.parent.type == "keyword_argument" and not node.prev_sibling
    return is_keyword or (node.prev_sibling is not None and node.prev_sibling.type in (".", "::", "->", "$"))


def _is_declared(node: "Node") -> bool:
    if node.parent is not None and node.parent.type in ("expression_list", "variable_list"):
        node = node.parent
    parent = node.parent
    if parent is None or not _DECLARING.search(parent.type):
        return False
    return parent.field_name_for_child(parent.children.index(node)) in _DECLARED
