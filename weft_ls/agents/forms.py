"""An MCP server's elicitation as a prompt: a confirmation, a link to visit, or a flat form."""

import math
from typing import Any

from weft_ls.protocol.agent_ports import Request, Thread
from weft_ls.protocol.cards import Choice, Question

_Json = dict[str, Any]

_ACCEPT = Choice(id="allow", title="Accept")
_DECLINE = Choice(id="deny", title="Decline")
_BOOLEANS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


async def elicit(thread: Thread, server: str, message: str, schema: _Json | None, url: str | None) -> _Json:
    """Asks again, saying what was wrong, until the answers fit the form or the person declines."""
    text, schema = f"{server}: {message}", schema or {}
    fields: dict[str, _Json] = schema.get("properties") or {}
    if not fields:
        answer = await thread.ask(Request("permission", text, (_ACCEPT, _DECLINE), detail=url))
        return {"action": "accept", "content": {}} if answer.choice == "allow" else {"action": "decline"}
    questions = tuple(_question(name, field) for name, field in fields.items())
    fault = None
    while True:
        answer = await thread.ask(Request("question", text, (_DECLINE,), questions, detail=fault))
        if answer.choice is not None:
            return {"action": "decline"}
        try:
            given = dict(zip(fields, answer.answers, strict=False))
            return {"action": "accept", "content": _content(fields, schema.get("required") or [], given)}
        except ValueError as error:
            fault = str(error)


def _question(name: str, field: _Json) -> Question:
    text = ": ".join(filter(None, [field.get("title") or name, field.get("description")]))
    return Question(text=text, options=_options(field), multiple=field.get("type") == "array")


def _options(field: _Json) -> list[Choice]:
    if field.get("type") == "boolean":
        return [Choice(id="yes", title="Yes"), Choice(id="no", title="No")]
    field = field.get("items") or field
    titled = field.get("oneOf") or field.get("anyOf") or [{"const": value} for value in field.get("enum", [])]
    return [Choice(id=str(entry["const"]), title=str(entry.get("title", entry["const"]))) for entry in titled]


def _content(fields: dict[str, _Json], required: list[str], given: dict[str, str]) -> _Json:
    content = {}
    for name, field in fields.items():
        title = field.get("title") or name
        if text := given.get(name, "").strip():
            content[name] = _value(title, field, text)
        elif "default" in field:
            content[name] = field["default"]
        elif name in required:
            raise ValueError(f"{title} needs an answer.")
    return content


def _value(title: str, field: _Json, text: str) -> Any:
    match field.get("type"):
        case "boolean":
            if text.lower() not in _BOOLEANS:
                raise ValueError(f"{title} must be yes or no.")
            return _BOOLEANS[text.lower()]
        case "integer" | "number":
            return _number(title, field, text)
        case "array":
            return [_option(title, field, part) for part in text.split(", ")]
    return _option(title, field, text)


def _number(title: str, field: _Json, text: str) -> float:
    whole = field["type"] == "integer"
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        raise ValueError(f"{title} must be a {'whole ' if whole else ''}number.") from None
    lowest, highest = field.get("minimum", -math.inf), field.get("maximum", math.inf)
    if not (lowest <= number <= highest and abs(number) != math.inf):
        raise ValueError(f"{title} must be between {lowest} and {highest}.")
    return number


def _option(title: str, field: _Json, text: str) -> str:
    options = _options(field)
    for option in options:
        if text in (option.id, option.title):
            return option.id
    if options:
        raise ValueError(f"{title} must be one of: {', '.join(option.title for option in options)}.")
    return text
