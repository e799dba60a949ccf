"""What each name in a script stands for: an import, a top-level definition, or something local."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from weft_ls.references.grammars import field, lines_of, parse, parts, place_of, text_of, walk
from weft_ls.references.model import CALL, NOWHERE, Arguments, Reference, Route, meets

FUNCTIONS = {
    *("function_declaration", "generator_function_declaration", "function_signature"),
    *("function_expression", "generator_function", "arrow_function"),
    *("method_definition", "method_signature", "abstract_method_signature"),
}
CLASSES = {"class_declaration", "abstract_class_declaration", "class"}
VARIABLES = {"lexical_declaration", "variable_declaration"}

_WRAPPERS = {"parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression"}
_LITERALS = {"object", "array", "string", "template_string", "number", "regex", *FUNCTIONS}
_WORDS = {"identifier", "type_identifier", "shorthand_property_identifier"}
_BLOCKS = {"statement_block", "switch_case", "switch_default", "for_statement"}
_DECLARING_A_NAME = {"interface_declaration", "type_alias_declaration"}
_NOT_USES = {"import_statement", "export_clause", "jsx_closing_element"}
_MOST_HOPS = 20

Binding = tuple[Node, tuple[str, ...] | None]
"""A name in a pattern, and the properties that lead to it from the whole value, if any do."""


def grammar_of(path: str) -> str:
    if path.endswith((".ts", ".mts", ".cts")):
        return "typescript"
    return "tsx" if path.endswith(".tsx") else "javascript"


def references(path: str, source: str, wanted: Sequence[range]) -> list[Reference]:
    """At least those of the top-level statements that reach into the wanted lines."""
    lines, found = source.split("\n"), []
    ahead = [node for node in parts(parse(grammar_of(path), source)) if meets(lines_of(node), wanted)]
    while ahead:
        node = ahead.pop()
        if node.type in _NOT_USES or _only_passes_on(node):
            continue
        declared = field(node, "name") if node.type == "variable_declarator" else None
        ahead += [child for child in node.named_children if child != declared]
        before, word = _halves(node)
        if word is None and node.type in _WORDS and not _is_declared_here(node):
            word = node
        if word is None:
            continue
        call = _call_of(node)
        receiver = text_of(_halves(before)[1] or before) if before else ""
        span = range(word.start_point[0], lines_of(call or word).stop)
        arguments = _arguments(call) if call and not call.type.startswith("jsx") else None
        route = route_of(node)
        found.append(Reference(text_of(word), place_of(word, lines), route, span, arguments, receiver))
    return found


def route_of(node: Node | None, hops: int = _MOST_HOPS) -> Route | None:
    if node is None or not hops:
        return None
    if node.type in _WORDS:
        return _route_of_name(node, hops - 1)
    if node.type in _WRAPPERS:
        return route_of(next(iter(parts(node)), None), hops - 1)
    if node.type in ("this", "super"):
        return _route_of_this(node)
    if module := required_module(node):
        return Route(module)
    before, word = _halves(node)
    if word is not None:
        start = route_of(before, hops - 1)
        return start and start.then(text_of(word))
    if node.type in ("call_expression", "new_expression"):
        start = route_of(field(node, "function") or field(node, "constructor"), hops - 1)
        return start and start.then(CALL)
    return NOWHERE if node.type in _LITERALS else None


def instance_of(annotation: Node | None, hops: int = _MOST_HOPS) -> Route | None:
    """To a value of the one class that a type names, be it nullable."""
    if annotation is None:
        return None
    if annotation.type in ("type_annotation", "union_type"):
        named = [part for part in parts(annotation) if text_of(part) not in ("null", "undefined")]
        return instance_of(named[0], hops) if len(named) == 1 else None
    if annotation.type == "generic_type":
        annotation = field(annotation, "name") or annotation
    if annotation.type not in ("type_identifier", "nested_type_identifier"):
        return None if text_of(annotation) in ("any", "unknown") else NOWHERE
    start = route_of(annotation, hops)
    return start and start.then(CALL)


def bindings(pattern: Node | None, steps: tuple[str, ...] | None = ()) -> Iterator[Binding]:
    if pattern is None:
        return
    if pattern.type == "identifier":
        yield pattern, steps
    elif pattern.type == "shorthand_property_identifier_pattern":
        yield pattern, None if steps is None else (*steps, text_of(pattern))
    elif pattern.type == "pair_pattern":
        key = text_of(field(pattern, "key")).strip("\"'")
        yield from bindings(field(pattern, "value"), None if steps is None else (*steps, key))
    elif inner := field(pattern, "pattern") or field(pattern, "left"):
        yield from bindings(inner, steps)
    elif pattern.type in ("object_pattern", "array_pattern", "rest_pattern"):
        for element in parts(pattern):
            yield from bindings(element, steps if pattern.type == "object_pattern" else None)


def route_of_variable(
    declarator: Node, steps: tuple[str, ...] | None, hops: int = _MOST_HOPS
) -> Route | None:
    """For a parameter or a field too."""
    whole = instance_of(field(declarator, "type"), hops) or route_of(field(declarator, "value"), hops)
    return None if whole is None or steps is None else whole.then(*steps)


def required_module(node: Node) -> str | None:
    """What `require("...")` or `import("...")` names."""
    callee = field(node, "function") if node.type == "call_expression" else None
    if callee is None or callee.child_count > 1 or text_of(callee) not in ("require", "import"):
        return None
    listed = parts(field(node, "arguments"))
    return text_of(listed[0])[1:-1] if listed and listed[0].type == "string" else None


def base_classes(node: Node) -> list[Node]:
    clauses = [clause for part in parts(node) if part.type == "class_heritage" for clause in parts(part)]
    extended = [field(clause, "value") or clause for clause in clauses if clause.type != "implements_clause"]
    interfaces = [base for part in parts(node) if part.type == "extends_type_clause" for base in parts(part)]
    return extended + [field(base, "name") or base for base in interfaces]


def _route_of_name(word: Node, hops: int) -> Route | None:
    name, scope = text_of(word), word.parent
    while scope is not None:
        for declarator, pattern in _declarations(scope):
            for bound, steps in bindings(pattern):
                if text_of(bound) == name:
                    is_definition = declarator.type in FUNCTIONS or declarator.type in CLASSES
                    return NOWHERE if is_definition else route_of_variable(declarator, steps, hops)
        scope = scope.parent
    return Route(None, (name,))


def _declarations(scope: Node) -> Iterator[tuple[Node, Node | None]]:
    """What declares each of a scope's own names, and the pattern that holds them."""
    if scope.type in FUNCTIONS:
        single = field(scope, "parameter")
        yield from ((node, node) for node in ([single] if single else parts(field(scope, "parameters"))))
        if scope.type == "function_expression":
            yield scope, field(scope, "name")
        if b"var " in (scope.text or b""):
            hoisted = [node for node in walk(scope) if node.type == "variable_declaration"]
            yield from ((node, field(node, "name")) for statement in hoisted for node in parts(statement))
    elif scope.type in ("catch_clause", "for_in_statement"):
        if pattern := field(scope, "parameter") or field(scope, "left"):
            yield pattern, pattern
    elif scope.type in _BLOCKS:
        for statement in scope.named_children:
            if statement.type in VARIABLES:
                yield from ((node, field(node, "name")) for node in parts(statement))
            elif statement.type in FUNCTIONS or statement.type in CLASSES:
                yield statement, field(statement, "name")


def _route_of_this(word: Node) -> Route | None:
    scope = word.parent
    while scope is not None and scope.type not in CLASSES:
        in_class = scope.parent is not None and scope.parent.type == "class_body"
        if scope.type in FUNCTIONS and scope.type != "arrow_function" and not in_class:
            return None
        scope = scope.parent
    if scope is None:
        return None
    if word.type == "this":
        return Route(None, (text_of(field(scope, "name")) or "default", CALL))
    base = route_of(next(iter(base_classes(scope)), None))
    return base and (base if _call_of(word) else base.then(CALL))


def _halves(node: Node) -> tuple[Node | None, Node | None]:
    """What stands before and after the dot. `super(...)` is a word by itself."""
    if node.type == "member_expression":
        return field(node, "object"), field(node, "property")
    if node.type == "nested_type_identifier":
        return field(node, "module"), field(node, "name")
    return None, node if node.type == "super" and _call_of(node) else None


def _only_passes_on(node: Node) -> bool:
    """What CommonJS has for an import or an export, which a new signature leaves as it is."""
    if node.type == "variable_declarator":
        value = field(node, "value")
        return value is not None and required_module(field(value, "object") or value) is not None
    if node.type not in _WORDS:
        return False
    around = node.parent
    while around is not None and around.type in ("pair", "object"):
        around = around.parent
    target = field(around, "left") if around and around.type == "assignment_expression" else None
    return text_of(target).startswith(("module.exports", "exports."))


def _is_declared_here(word: Node) -> bool:
    parent = word.parent
    if parent is None or field(parent, "name") != word:
        return False
    return parent.type in {*FUNCTIONS, *CLASSES, *_DECLARING_A_NAME, "nested_type_identifier"}


def _call_of(node: Node) -> Node | None:
    parent = node.parent
    if parent is not None and parent.type in ("jsx_opening_element", "jsx_self_closing_element"):
        return parent
    return parent if node in (field(parent, "function"), field(parent, "constructor")) else None


def _arguments(call: Node) -> Arguments:
    given = field(call, "arguments")
    if given is not None and given.type != "arguments":
        return Arguments(0, spread=True)
    kinds = [argument.type for argument in parts(given)]
    return Arguments(len(kinds) - kinds.count("spread_element"), spread="spread_element" in kinds)
