"""A Python module's names and imports. tree-sitter reads them, as it is quick and knows new syntax."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from weft_ls.references.grammars import field, fingerprint, lines_of, parse, parts, place_of, text_of, walk
from weft_ls.references.model import CALL, MODULE, Definition, Parameters, Reference, Route, Surface
from weft_ls.references.python import signatures

_IMPORTS = ("import_statement", "import_from_statement")
_HOLDS_STATEMENTS = re.compile(r"block|\w+_clause|(if|try|with|for|while|match|expression)_statement")
_BASES_WITHOUT_MEMBERS = {"object", "ABC", "Generic", "Protocol", "Enum", "IntEnum", "StrEnum", "NamedTuple"}
_SETS_ATTRIBUTE = re.compile(r"\bself\.\w+\s*[:=]")
_MAKES_NAMES = re.compile(r"\bglobals\(\)|\bsys\.modules\[__name__\]")
_CATCHES_IMPORT_ERROR = re.compile(r"except(\s*:|[^:]*\b(ImportError|ModuleNotFoundError|Exception)\b)")


def read(source: str) -> Surface:
    root, lines = parse("python", source), source.split("\n")
    reader = _Reader(lines)
    reader.block(root, "")
    imports = [
        reference
        for node in _imports_under(root)
        if not _may_fail(node)
        for reference in _imported(node, lines)
    ]
    is_open = "__getattr__" in reader.definitions or bool(_MAKES_NAMES.search(source))
    return Surface(reader.definitions, tuple(imports), tuple(reader.stars), is_open, not root.has_error)


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.definitions = {MODULE: Definition("module")}
        self.stars: list[str] = []
        self._lines = lines

    def block(self, block: Node, owner: str) -> None:
        for node in parts(block):
            decorators = [text_of(child) for child in parts(node) if child.type == "decorator"]
            node = field(node, "definition") or node
            if node.type == "function_definition":
                self._function(node, decorators, owner)
            elif node.type == "class_definition":
                self._class(node, decorators, owner)
            elif node.type in _IMPORTS:
                self._import(node, owner)
            elif node.type == "assignment":
                self._assignment(node, owner)
            elif node.type == "type_alias_statement":
                self._bind(next(n for n in walk(node) if n.type == "identifier"), node, owner)
            elif node.type == "with_item":
                self._bind(field(field(node, "value"), "alias"), node, owner)
            elif _HOLDS_STATEMENTS.fullmatch(node.type):
                self._bind(field(node, "left"), node, owner)
                self.block(node, owner)

    def _function(self, node: Node, decorators: list[str], owner: str) -> None:
        names = set(map(_decorator_name, decorators))
        if names & {"setter", "deleter"}:
            return
        name = _dotted(owner, text_of(field(node, "name")))
        definition = signatures.function(node, names, owner)
        twin = self.definitions.get(name)
        if twin and twin.signature and twin.signature != definition.signature:
            definition = replace(
                twin, signature=f"{twin.signature} | {definition.signature}", parameters=None
            )
        self.definitions[name] = definition
        if owner and _SETS_ATTRIBUTE.search(text_of(node)):
            self._attributes(node, owner)

    def _class(self, node: Node, decorators: list[str], owner: str) -> None:
        own_name, body = text_of(field(node, "name")), field(node, "body")
        name = _dotted(owner, own_name)
        listed = [base for base in parts(field(node, "superclasses")) if base.type != "keyword_argument"]
        routes = [_route(field(base, "value") or base) for base in listed]
        bases = tuple(route for route in routes if not (route and route.steps[-1] in _BASES_WITHOUT_MEMBERS))
        self.definitions[name] = Definition("class", bases=bases, fingerprint=fingerprint(node, own_name))
        if body is None:
            return
        self.block(body, name)
        names = set(map(_decorator_name, decorators))
        if "dataclass" in names or any(route and route.steps[-1] == "NamedTuple" for route in routes):
            by_position = not re.search(r"kw_only\s*=\s*True", "".join(decorators))
            made = signatures.constructor_of_fields(body, by_position=by_position, certain=not bases)
            self.definitions.setdefault(f"{name}.__init__", made)
        elif not (listed or decorators or f"{name}.__new__" in self.definitions):
            inherited = Definition("function", "__init__(self)", Parameters(), takes_self=True)
            self.definitions.setdefault(f"{name}.__init__", inherited)

    def _import(self, node: Node, owner: str) -> None:
        for reference in _imported(node, self._lines):
            assert reference.route and reference.route.module
            if reference.binds == "*":
                self.stars.append(reference.route.module)
            elif reference.binds:
                # `import a.b` binds `a`.
                is_package = not reference.route.steps and reference.route.module.startswith(
                    f"{reference.binds}."
                )
                route = Route(reference.binds) if is_package else reference.route
                self.definitions.setdefault(_dotted(owner, reference.binds), Definition("alias", route=route))

    def _assignment(self, node: Node, owner: str) -> None:
        value = field(node, "right")
        route = signatures.instance_of(text_of(field(node, "type"))) or _route(value)
        self._bind(field(node, "left"), node, owner, route)
        if value and value.type == "assignment":
            self._assignment(value, owner)

    def _bind(self, target: Node | None, whole: Node, owner: str, route: Route | None = None) -> None:
        if target is None or target.type in ("attribute", "subscript"):
            return
        if target.type != "identifier":
            for element in parts(target):
                self._bind(element, whole, owner)
            return
        name = text_of(target)
        if route and owner and _dotted(owner, route.steps[0]) in self.definitions:
            route = Route(None, (*owner.split("."), *route.steps))
        is_alias = route is not None and CALL not in route.steps
        definition = Definition("alias" if is_alias else "value", route=route)
        known = self.definitions.get(_dotted(owner, name))
        if known is None or known.kind == "attribute":
            self.definitions[_dotted(owner, name)] = replace(definition, fingerprint=fingerprint(whole, name))

    def _attributes(self, method: Node, owner: str) -> None:
        annotations = {
            text_of(parts(parameter)[0]): signatures.instance_of(text_of(field(parameter, "type")))
            for parameter in parts(field(method, "parameters"))
            if parts(parameter)
        }
        for node in walk(method):
            target = field(node, "left") if node.type == "assignment" else None
            if target is None or text_of(field(target, "object")) != "self":
                continue
            value = field(node, "right")
            route = signatures.instance_of(text_of(field(node, "type"))) or annotations.get(text_of(value))
            route = route or (_route(value) if value and value.type == "call" else None)
            name = f"{owner}.{text_of(field(target, 'attribute'))}"
            self.definitions.setdefault(name, Definition("attribute", route=route))


def _imports_under(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _IMPORTS:
            yield child
        elif child.type.endswith("_definition") or _HOLDS_STATEMENTS.fullmatch(child.type):
            yield from _imports_under(child)


def _imported(statement: Node, lines: list[str]) -> Iterator[Reference]:
    origin = field(statement, "module_name")
    module = "".join(text_of(origin).split())
    if origin and any(child.type == "wildcard_import" for child in statement.children):
        word = [node for node in walk(origin) if not node.children][-1]
        yield Reference(text_of(word), place_of(word, lines), Route(module), lines_of(word), binds="*")
    for entry in statement.children_by_field_name("name"):
        words = parts(field(entry, "name") or entry)
        if not words:
            continue
        names = [text_of(word) for word in words]
        route = Route(module, tuple(names)) if origin else Route(".".join(names))
        binds = text_of(field(entry, "alias")) or names[0]
        yield Reference(names[-1], place_of(words[-1], lines), route, lines_of(entry), binds=binds)


def _may_fail(statement: Node) -> bool:
    """Whether its author has provided for the import's failure."""
    block = statement.parent
    around = block.parent if block else None
    if around is None or around.type != "try_statement":
        return False
    return any(_CATCHES_IMPORT_ERROR.match(text_of(clause)) for clause in parts(around))


def _route(node: Node | None) -> Route | None:
    if node is None or node.type == "identifier":
        return node and Route(None, (text_of(node),))
    if node.type not in ("attribute", "call"):
        return None
    before = _route(field(node, "object") or field(node, "function"))
    return before and before.then(text_of(field(node, "attribute")) or CALL)


def _decorator_name(decorator: str) -> str:
    return decorator.partition("(")[0].rpartition(".")[2].strip("@ \n")


def _dotted(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
