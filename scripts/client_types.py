"""The protocol as TypeScript types and as LuaCATS annotations."""

import json

from scripts.schema import CLIENT_OPERATIONS, ENUMS, Spelling, shapes
from weft_ls.protocol import limits
from weft_ls.protocol.cards import COLUMN_TITLES
from weft_ls.protocol.operations import NOTIFICATIONS

NOTICE = "Generated from weft_ls/protocol by `make generate`. Do not edit."

_SCALARS = {"string": "string", "number": "number", "boolean": "boolean"}
_TYPESCRIPT = Spelling(
    _SCALARS | {"integer": "number", "object": "Record<string, unknown>"}, "{}", "{}[]", " | "
)
_LUA = Spelling(_SCALARS | {"integer": "integer", "object": "table<string, any>"}, "weft.{}", "{}[]", "|")
_LIMITS = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MEBIBYTE"}


def typescript() -> str:
    lines = [f"// {NOTICE}", ""]
    lines += [f"export type {name} = {_TYPESCRIPT.literals(values)};" for name, values in ENUMS.items()]
    for shape in shapes():
        lines += ["", *_doc_comment(shape.description)]
        if not shape.fields:
            lines.append(f"export type {shape.name} = Record<string, never>;")
            continue
        lines.append(f"export interface {shape.name} {{")
        for field in shape.fields:
            lines += _doc_comment(field.description, "  ")
            lines.append(f"  {field.name}{'?' * field.optional}: {_TYPESCRIPT.of(field.schema)};")
        lines.append("}")
    lines += ["", "export interface Requests {"]
    for operation in CLIENT_OPERATIONS:
        types = f"params: {operation.params.__name__}; result: {operation.result.__name__}"
        lines += [*_doc_comment(operation.summary, "  "), f'  "{operation.method}": {{ {types} }};']
    lines += ["}", "", "export interface Notifications {"]
    for notification in NOTIFICATIONS:
        lines += _doc_comment(notification.summary, "  ")
        lines.append(f'  "{notification.method}": {notification.params.__name__};')
    lines += ["}", "", "export const COLUMNS: readonly { id: Column; title: string }[] = ["]
    lines += [f'  {{ id: "{column}", title: "{title}" }},' for column, title in COLUMN_TITLES.items()]
    lines += ["];", "", f"export const LIMITS = {json.dumps(_LIMITS, indent=2)} as const;", ""]
    return "\n".join(lines)


def lua() -> str:
    lines = [f"-- {NOTICE}", ""]
    lines += [f"---@alias weft.{name} {_LUA.literals(values)}" for name, values in ENUMS.items()]
    for shape in shapes():
        lines += ["", *([f"---{shape.description}"] if shape.description else [])]
        lines.append(f"---@class weft.{shape.name}")
        for field in shape.fields:
            note = f" # {field.description}" if field.description else ""
            lines.append(f"---@field {field.name}{'?' * field.optional} {_LUA.of(field.schema)}{note}")
    lines += ["", "return {", "  requests = {"]
    for operation in CLIENT_OPERATIONS:
        types = f"weft.{operation.params.__name__} -> weft.{operation.result.__name__}"
        lines += [f"    ---{operation.summary} ({types})", f'    {operation.name} = "{operation.method}",']
    lines += ["  },", "  notifications = {"]
    for notification in NOTIFICATIONS:
        lines.append(f"    ---{notification.summary} (weft.{notification.params.__name__})")
        lines.append(f'    {notification.method.partition("/")[2]} = "{notification.method}",')
    lines += ["  },", "  ---@type { id: weft.Column, title: string }[]", "  columns = {"]
    lines += [f'    {{ id = "{column}", title = "{title}" }},' for column, title in COLUMN_TITLES.items()]
    lines += ["  },", "  limits = {", *(f"    {name} = {value}," for name, value in _LIMITS.items())]
    return "\n".join([*lines, "  },", "}", ""])


def _doc_comment(text: str, indent: str = "") -> list[str]:
    escaped = text.replace("*/", "*\\/")
    return [f"{indent}/** {escaped} */"] if text else []
