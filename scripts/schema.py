"""The protocol's models as a small description that each output language can spell."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic.json_schema import models_json_schema

import weft_ls.protocol
from weft_ls.protocol.base import Model
from weft_ls.protocol.claims import MarkData
from weft_ls.protocol.operations import NOTIFICATIONS, OPERATIONS

Schema = dict[str, Any]

# By name, since the order of their declaring depends on which module is imported first.
PUBLIC_OPERATIONS = [operation for _, operation in sorted(OPERATIONS.items()) if operation.public]
CLIENT_OPERATIONS = [operation for operation in PUBLIC_OPERATIONS if operation.callers != "agents"]
AGENT_OPERATIONS = [operation for operation in PUBLIC_OPERATIONS if operation.callers != "clients"]


@dataclass(frozen=True)
class Field:
    name: str
    schema: Schema
    """Without the `null` of an optional field, which is left out on the wire instead."""
    optional: bool
    description: str


@dataclass(frozen=True)
class Shape:
    name: str
    description: str
    fields: list[Field]


@dataclass(frozen=True)
class Spelling:
    """How one language writes types. `reference` and `array` are formats of one argument."""

    scalars: dict[str, str]
    reference: str
    array: str
    union: str

    def of(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.reference.format(schema["$ref"].rpartition("/")[2])
        if values := _literal_values(schema):
            name = next((name for name, known in ENUMS.items() if known == values), None)
            return self.reference.format(name) if name else self.literals(values)
        if "anyOf" in schema:
            return self.union.join(map(self.of, schema["anyOf"]))
        if schema.get("type") == "array":
            element = self.of(schema["items"])
            return self.array.format(f"({element})" if self.union in element else element)
        return self.scalars[schema["type"]]

    def literals(self, values: Iterable[str]) -> str:
        return self.union.join(f'"{value}"' for value in values)


def shapes(for_agents_too: bool = False) -> list[Shape]:
    """Every model that the operations and notifications reach, by name."""
    operations = PUBLIC_OPERATIONS if for_agents_too else CLIENT_OPERATIONS
    sent = _definitions(operation.params for operation in operations)
    received = _definitions(
        [*(operation.result for operation in operations), *(each.params for each in NOTIFICATIONS), MarkData]
    )
    return [_shape(name, schema, name in sent) for name, schema in sorted((sent | received).items())]


def _definitions(models: Iterable[type[Model]]) -> dict[str, Schema]:
    _, schema = models_json_schema([(model, "validation") for model in models])
    return dict(schema["$defs"])


def _shape(name: str, schema: Schema, sent_by_clients: bool) -> Shape:
    fields = []
    for field_name, field in schema["properties"].items():
        present = [option for option in field.get("anyOf", [field]) if option.get("type") != "null"]
        nullable = len(present) < len(field.get("anyOf", [field]))
        # A client may leave out whatever has a default; the host leaves out only what is null.
        optional = nullable or (sent_by_clients and field_name not in schema.get("required", []))
        bare = {**field, **present[0]} if len(present) == 1 else {**field, "anyOf": present}
        if len(present) == 1:
            bare.pop("anyOf", None)
        fields.append(Field(field_name, bare, optional, _description(field)))
    return Shape(name, _description(schema), fields)


def _description(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())


def _literal_values(schema: Schema) -> tuple[str, ...]:
    return tuple(schema.get("enum") or ([schema["const"]] if "const" in schema else []))


def _named_literals() -> dict[str, tuple[str, ...]]:
    """JSON schema inlines a `Literal`, so its name is read from the module that declares it."""
    named = {}
    for module in pkgutil.iter_modules(weft_ls.protocol.__path__, "weft_ls.protocol."):
        for name, value in vars(importlib.import_module(module.name)).items():
            if get_origin(value) is Literal and not name.startswith("_"):
                named[name] = get_args(value)
    return dict(sorted(named.items()))


ENUMS = _named_literals()
