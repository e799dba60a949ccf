"""A script's names, imports and exports, as ES modules and as CommonJS write them."""

import re
from dataclasses import replace

from tree_sitter import Node

from weft_ls.references.grammars import field, fingerprint, lines_of, parse, parts, place_of, text_of, walk
from weft_ls.references.model import CALL, EXPORT, MODULE, Definition, Place, Reference, Route, Surface
from weft_ls.references.scripts import members, scopes

_NAMED_TYPES = {"type_alias_declaration", "enum_declaration", "internal_module"}
_EXPORTED = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_MAKES_EXPORTS = re.compile(r"Object\.\w+\(\s*(?:module\.)?exports\b|\bexports\[|\bexport\s*=")


def read(path: str, source: str) -> Surface:
    root = parse(scopes.grammar_of(path), source)
    reader = _Reader(source.split("\n"))
    for statement in parts(root):
        reader.statement(statement)
    if "require(" in source or "import(" in source:
        reader.requires(root)
    definitions = reader.definitions
    for name, definition in definitions.items():
        route = definition.route
        if name.startswith(EXPORT) and route and route.module is None and route.steps[0] in definitions:
            definitions[name] = replace(definition, fingerprint=definitions[route.steps[0]].fingerprint)
    is_open = reader.open or bool(_MAKES_EXPORTS.search(source))
    return Surface(definitions, tuple(reader.imports), tuple(reader.stars), is_open, _is_sound(root))


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.definitions = {MODULE: Definition("module")}
        self.imports: list[Reference] = []
        self.stars: list[str] = []
        self.open = False
        self._lines = lines

    def statement(self, node: Node) -> list[str]:
        """Returns the names that it declares."""
        name = text_of(field(node, "name"))
        if node.type == "import_statement":
            self._import(node)
        elif node.type == "export_statement":
            self._export(node)
        elif node.type in ("expression_statement", "ambient_declaration"):
            return [declared for inner in parts(node) for declared in self.statement(inner)]
        elif node.type == "assignment_expression":
            self._assignment(node)
        elif node.type in scopes.VARIABLES:
            return [declared for declarator in parts(node) for declared in self._variable(declarator)]
        elif name and node.type in {*scopes.FUNCTIONS, *members.WITH_MEMBERS, *_NAMED_TYPES}:
            self._define(name, node)
            return [name]
        return []

    def requires(self, root: Node) -> None:
        for node in walk(root):
            module = scopes.required_module(node)
            if not module:
                continue
            holder = (
                node.parent.parent if node.parent and node.parent.type == "await_expression" else node.parent
            )
            pattern = field(holder, "name") if holder and holder.type == "variable_declarator" else None
            bound = [(word, steps) for word, steps in scopes.bindings(pattern) if steps is not None]
            for word, steps in bound:
                self._note(word, Route(module, steps), text_of(word))
            if not bound:
                self._note_module(parts(field(node, "arguments"))[0])

    def _define(self, name: str, node: Node | None) -> None:
        if node is None:
            self.definitions[name] = Definition("value")
        elif node.type in scopes.FUNCTIONS:
            members.add_function(self.definitions, name, node)
        elif node.type in members.WITH_MEMBERS:
            members.add_class(self.definitions, name, node)
        else:
            self._bind(name, scopes.route_of(node), node)

    def _bind(self, name: str, route: Route | None, node: Node) -> None:
        is_alias = route is not None and CALL not in route.steps
        definition = Definition("alias" if is_alias else "value", route=route)
        self.definitions.setdefault(name, replace(definition, fingerprint=fingerprint(node, name)))

    def _variable(self, declarator: Node) -> list[str]:
        value, bound = field(declarator, "value"), list(scopes.bindings(field(declarator, "name")))
        for word, steps in bound:
            if steps == () and value and value.type in {*scopes.FUNCTIONS, *scopes.CLASSES}:
                self._define(text_of(word), value)
            else:
                self._bind(text_of(word), scopes.route_of_variable(declarator, steps), declarator)
        return [text_of(word) for word, _ in bound]

    def _import(self, node: Node) -> None:
        inner = next((part for part in parts(node) if part.type != "string"), None)
        source = field(node, "source") or field(inner, "source")
        if source is None:
            return
        module, bound = text_of(source)[1:-1], []
        for part in parts(inner):
            if part.type == "identifier":
                bound.append((part, part, ("default",) if field(node, "source") else ()))
            elif part.type == "namespace_import":
                bound += [(word, word, ()) for word in parts(part)]
            elif part.type == "named_imports":
                for entry in parts(part):
                    if word := field(entry, "name"):
                        bound.append((word, field(entry, "alias") or word, (text_of(word),)))
        for word, local, steps in bound:
            self._note(word, Route(module, steps), text_of(local))
            self.definitions[text_of(local)] = Definition("alias", route=Route(module, steps))
        if not bound:
            self._note_module(source)

    def _export(self, node: Node) -> None:
        source, value = field(node, "source"), field(node, "value")
        module = text_of(source)[1:-1] if source else None
        is_default = any(child.type == "default" for child in node.children)
        if declaration := field(node, "declaration"):
            for name in self.statement(declaration):
                self._offer("default" if is_default else name, Route(None, (name,)))
        elif value:
            self._offer_value("default", value)
        for part in parts(node):
            if part.type == "namespace_export":
                self._offer(text_of(part.children[-1]), Route(module))
            for entry in parts(part) if part.type == "export_clause" else ():
                if word := field(entry, "name"):
                    route = Route(module, (text_of(word),))
                    self._offer(text_of(field(entry, "alias") or word), route)
                    if module:
                        self._note(word, route, "")
        if source and module and any(child.type == "*" for child in node.children):
            self.stars.append(module)
            self._note_module(source)

    def _assignment(self, node: Node) -> None:
        target, value = text_of(field(node, "left")), field(node, "right")
        if value is None:
            return
        if named := _EXPORTED.fullmatch(target):
            self._offer_value(named[1], value)
        elif target == "module.exports" and value.type == "object":
            for entry in parts(value):
                key = text_of(field(entry, "key") or field(entry, "name") or entry).strip("\"'")
                if re.fullmatch(r"[\w$]+", key):
                    self._offer_value(key, field(entry, "value") or entry)
                else:
                    self.open = True
        elif target == "module.exports":
            self._offer_value("default", value)
            self.open = True
        self._assignment(value)

    def _offer_value(self, name: str, value: Node) -> None:
        if value.type in {*scopes.FUNCTIONS, *scopes.CLASSES}:
            own_name = text_of(field(value, "name")) or name
            own_name = f"exports:{own_name}" if own_name in self.definitions else own_name
            self._define(own_name, value)
            self._offer(name, Route(None, (own_name,)))
        else:
            self._offer(name, scopes.route_of(value))

    def _offer(self, name: str, route: Route | None) -> None:
        is_alias = route is not None and CALL not in route.steps
        self.definitions[EXPORT + name] = Definition("alias" if is_alias else "value", route=route)

    def _note(self, word: Node, route: Route, binds: str) -> None:
        place = place_of(word, self._lines)
        self.imports.append(Reference(text_of(word), place, route, lines_of(word), binds=binds))

    def _note_module(self, source: Node) -> None:
        line, column = place_of(source, self._lines)
        for word in list(re.finditer(r"[\w$]+", text_of(source)))[-1:]:
            place, route = Place(line, column + word.start()), Route(text_of(source)[1:-1])
            self.imports.append(Reference(word[0], place, route, lines_of(source), binds=""))


def _is_sound(root: Node) -> bool:
    """A gap in the grammar hides no definition as long as it lies inside a function's body."""
    ahead = [root]
    while ahead:
        node = ahead.pop()
        if node.is_error or node.is_missing:
            return False
        text = node.text or b""
        if not (node.type == "statement_block" and text.count(b"{") == text.count(b"}")):
            ahead += [child for child in node.children if child.has_error]
    return True
