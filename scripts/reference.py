"""The protocol reference: the prose of protocol_template.md, with its tables and figures filled in."""

import json
from collections.abc import Iterable
from pathlib import Path
from string import Template

from scripts.client_types import NOTICE
from scripts.schema import AGENT_OPERATIONS, CLIENT_OPERATIONS, ENUMS, Field, Shape, Spelling, shapes
from weft_ls.protocol import limits
from weft_ls.protocol.base import Model
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.operations import NOTIFICATIONS

_TEMPLATE = Path(__file__).with_name("protocol_template.md")
_SCALARS = {name: name for name in ("string", "integer", "number", "boolean", "object")}
_MARKDOWN = Spelling(_SCALARS, "[{0}](#{0})", "{}[]", ", ")
_BOUNDS = {
    "maximum": "At most {}.",
    "maxLength": "At most {} characters.",
    "maxItems": "At most {}.",
}


def markdown() -> str:
    requests = [(f"`{o.method}`", _link(o.params), _link(o.result), o.summary) for o in CLIENT_OPERATIONS]
    tools = [(f"`{o.name}`", _link(o.params), o.summary) for o in AGENT_OPERATIONS]
    notifications = [(f"`{each.method}`", _link(each.params), each.summary) for each in NOTIFICATIONS]
    enums = [(_anchor(name), ", ".join(f"`{value}`" for value in values)) for name, values in ENUMS.items()]
    return Template(_TEMPLATE.read_text()).substitute(
        notice=NOTICE,
        requests=_table(("Method", "Params", "Result", ""), requests),
        notifications=_table(("Method", "Params", "Sent when"), notifications),
        tools=_table(("Tool", "Params", "What the agent is told"), tools),
        enums=_table(("Enum", "Values"), enums),
        types=_table(("Type", "Field", "Of type", ""), _type_rows()),
        misuse_code=Misuse.code,
        refused_code=Refused.code,
        message_mib=limits.MESSAGE_BYTES // limits.MEBIBYTE,
        prompt_mib=limits.PROMPT_BYTES // limits.MEBIBYTE,
        image_mib=limits.IMAGE_BYTES // limits.MEBIBYTE,
        page_size=limits.PAGE_SIZE,
    )


def _type_rows() -> Iterable[tuple[str, ...]]:
    for shape in shapes(for_agents_too=True):
        if shape.description:
            yield _anchor(shape.name), "", "", shape.description
        yield from _field_rows(shape)


def _field_rows(shape: Shape) -> Iterable[tuple[str, ...]]:
    for position, field in enumerate(shape.fields):
        name = _anchor(shape.name) if position == 0 and not shape.description else ""
        yield name, f"`{field.name}{'?' * field.optional}`", _MARKDOWN.of(field.schema), _notes(field)


def _notes(field: Field) -> str:
    notes = [field.description]
    notes += [words.format(field.schema[bound]) for bound, words in _BOUNDS.items() if bound in field.schema]
    if field.optional and field.schema.get("default"):
        notes.append(f"By default `{json.dumps(field.schema['default'])}`.")
    return " ".join(filter(None, notes))


def _link(model: type[Model]) -> str:
    return _MARKDOWN.reference.format(model.__name__)


def _anchor(name: str) -> str:
    return f'<a id="{name}"></a>**{name}**'


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (head, *rows)]
    lines.insert(1, " | ".join(["---"] * len(head)))
    return "\n".join(f"| {line} |" for line in lines)
