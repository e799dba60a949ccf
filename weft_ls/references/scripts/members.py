"""The definitions of a script's functions, and of its classes and their members."""

from dataclasses import replace

from tree_sitter import Node

from weft_ls.references.grammars import field, fingerprint, on_one_line, parts, text_of, walk
from weft_ls.references.model import Definition, Parameter, Parameters
from weft_ls.references.scripts import scopes

WITH_MEMBERS = {*scopes.CLASSES, "interface_declaration"}

_FIELDS = {"field_definition", "public_field_definition", "property_signature"}


def add_function(definitions: dict[str, Definition], name: str, node: Node) -> None:
    own_name = name.replace(":", ".").rpartition(".")[2]
    keywords = {child.type for child in node.children}
    if "set" in keywords:
        definitions.setdefault(name, Definition("attribute"))
        return
    single = field(node, "parameter")
    signature = "".join(
        [
            *(f"{keyword} " for keyword in ("static", "async", "get") if keyword in keywords),
            own_name,
            on_one_line(field(node, "type_parameters")),
            f"({text_of(single)})" if single else on_one_line(field(node, "parameters")),
            on_one_line(field(node, "return_type")),
        ]
    )
    definition = Definition(
        "value" if "get" in keywords else "function",
        signature,
        _parameters([single] if single else parts(field(node, "parameters"))),
        route=scopes.instance_of(field(node, "return_type")),
        fingerprint=fingerprint(node, own_name),
    )
    overload = definitions.get(name)
    if overload and overload.kind == "function":
        definition = replace(overload, signature=f"{overload.signature} | {signature}", parameters=None)
    definitions[name] = definition


def add_class(definitions: dict[str, Definition], name: str, node: Node) -> None:
    bases = tuple(scopes.route_of(base) for base in scopes.base_classes(node))
    definitions[name] = Definition("class", bases=bases, fingerprint=fingerprint(node, name))
    for member in parts(field(node, "body")):
        own_name = text_of(field(member, "name") or field(member, "property"))
        value = field(member, "value")
        if not own_name.lstrip("#").replace("$", "_").isidentifier():
            continue
        if member.type in scopes.FUNCTIONS or (value and value.type in scopes.FUNCTIONS):
            add_function(definitions, f"{name}.{own_name}", value or member)
        elif member.type in _FIELDS:
            route, mark = scopes.route_of_variable(member, ()), fingerprint(member, own_name)
            definitions[f"{name}.{own_name}"] = Definition("value", route=route, fingerprint=mark)
    _add_attributes(definitions, name, node)
    if not bases and node.type in scopes.CLASSES:
        definitions.setdefault(f"{name}.constructor", Definition("function", "constructor()", Parameters()))


def _add_attributes(definitions: dict[str, Definition], owner: str, body: Node) -> None:
    for node in walk(body):
        if node.type == "assignment_expression" and text_of(field(field(node, "left"), "object")) == "this":
            name, route = (
                text_of(field(field(node, "left"), "property")),
                scopes.route_of(field(node, "right")),
            )
        elif node.type.endswith("_parameter") and _declares_field(node):
            name, route = text_of(field(node, "pattern")), scopes.route_of_variable(node, ())
        else:
            continue
        definitions.setdefault(f"{owner}.{name}", Definition("attribute", route=route))


def _declares_field(parameter: Node) -> bool:
    return any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children)


def _parameters(nodes: list[Node]) -> Parameters:
    listed, takes_more = [], False
    for node in nodes:
        pattern = field(node, "pattern") or node
        if pattern.type == "rest_pattern":
            takes_more = True
        elif pattern.type != "this":
            optional = node.type in ("optional_parameter", "assignment_pattern") or field(node, "value")
            listed.append(Parameter(text_of(pattern), required=not optional, by_name=False))
    return Parameters(tuple(listed), more_by_position=takes_more)
