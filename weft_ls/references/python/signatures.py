"""What a call of a Python function or of a dataclass must look like, and what an annotation names."""

import re

from tree_sitter import Node

from weft_ls.references.grammars import field, fingerprint, on_one_line, parts, text_of
from weft_ls.references.model import CALL, NOWHERE, Definition, Parameter, Parameters, Route

_PROPERTIES = {"property", "cached_property"}
_KEEPING_PARAMETERS = {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "deprecated"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager"),
}
_OPTIONAL = re.compile(r"(?:\w+\.)?Optional\[(.*)\]|(.*)\|None|None\|(.*)")
_CLASS_NAME = re.compile(r"([\w.]+)(?:\[.*\])?")
_VAGUE_TYPES = {"Any", "Self", "object", "Union", "Annotated", "Final", "ClassVar"}


def function(node: Node, decorators: set[str], owner: str) -> Definition:
    """`owner` is the class of a method, and otherwise empty."""
    name, returns = text_of(field(node, "name")), on_one_line(field(node, "return_type"))
    is_property = bool(decorators & _PROPERTIES)
    signature = "".join(
        [
            "@property " if is_property else "",
            "async " if node.children[0].type == "async" else "",
            name,
            on_one_line(field(node, "parameters")),
            f" -> {returns}" if returns else "",
        ]
    )
    bound = bool(owner) and "staticmethod" not in decorators
    return Definition(
        "value" if is_property else "function",
        signature,
        _parameters(node, bound=bound) if decorators <= _KEEPING_PARAMETERS else None,
        takes_self=bound and "classmethod" not in decorators,
        route=instance_of(returns),
        fingerprint=fingerprint(node, name),
    )


def constructor_of_fields(body: Node, *, by_position: bool, certain: bool) -> Definition:
    """The `__init__` that a dataclass is given. It is not `certain` where a base may add fields."""
    shown, listed = ["self"] if by_position else ["self", "*"], []
    for assignment in assignments_in(body):
        annotation, value = on_one_line(field(assignment, "type")), on_one_line(field(assignment, "right"))
        if not annotation or "ClassVar" in annotation or "init=False" in value:
            continue
        if "KW_ONLY" in annotation:
            by_position = False
            continue
        name = text_of(field(assignment, "left"))
        required = not value or (bool(re.match(r"(\w+\.)?field\(", value)) and "default" not in value)
        listed.append(Parameter(name, required, by_position and "kw_only=True" not in value))
        shown.append(f"{name}: {annotation}" + (f" = {value}" if value else ""))
    parameters = Parameters(tuple(listed)) if certain else None
    return Definition("function", f"__init__({', '.join(shown)})", parameters, takes_self=True)


def assignments_in(body: Node) -> list[Node]:
    found = [node for statement in parts(body) for node in (statement, *parts(statement)[:1])]
    return [node for node in found if node.type == "assignment" and field(node, "left")]


def instance_of(annotation: str) -> Route | None:
    """To a value of the one class that an annotation names, be it optional or in quotes."""
    text = re.sub(r"""[\s"']""", "", annotation)
    if optional := _OPTIONAL.fullmatch(text):
        text = next(filter(None, optional.groups()), "")
    named = _CLASS_NAME.fullmatch(text)
    if not named or named[1].rpartition(".")[2] in _VAGUE_TYPES:
        return None
    return NOWHERE if named[1] == "None" else Route(None, (*named[1].split("."), CALL))


def _parameters(function: Node, *, bound: bool) -> Parameters:
    listed: list[Parameter] = []
    by_position, more_by_position, more_by_name = True, False, False
    for node in parts(field(function, "parameters")):
        inner = parts(node)[0] if node.type == "typed_parameter" else node
        if inner.type == "positional_separator":
            listed = [parameter._replace(by_name=False) for parameter in listed]
        elif inner.type in ("keyword_separator", "list_splat_pattern"):
            by_position, more_by_position = False, inner.type == "list_splat_pattern"
        elif inner.type == "dictionary_splat_pattern":
            more_by_name = True
        else:
            name = text_of(field(inner, "name") or inner)
            listed.append(Parameter(name, field(inner, "value") is None, by_position))
    if bound and listed and listed[0].by_position:
        del listed[0]
    return Parameters(tuple(listed), more_by_position, more_by_name)
