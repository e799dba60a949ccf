"""Any agent's words, cut to sizes fit for a thread."""

from typing import Any

OUTPUT_CHARACTERS = 32_000
INPUT_CHARACTERS = 8_000

_SUMMARY_CHARACTERS = 120
_ENTRIES = 100


def one_line(text: str) -> str:
    line = " ".join(text[: 10 * _SUMMARY_CHARACTERS].split())
    return line if len(line) <= _SUMMARY_CHARACTERS else line[: _SUMMARY_CHARACTERS - 1] + "…"


def bounded(value: Any) -> Any:
    """The same JSON, with long strings and lists cut short."""
    if isinstance(value, str):
        return shorten(value, INPUT_CHARACTERS)
    if isinstance(value, list):
        more = [f"… {len(value) - _ENTRIES} more"] if len(value) > _ENTRIES else []
        return [*map(bounded, value[:_ENTRIES]), *more]
    if isinstance(value, dict):
        return {name: bounded(entry) for name, entry in list(value.items())[:_ENTRIES]}
    return value


def shorten(text: str, limit: int) -> str:
    """Keeps both ends, since a command's verdict tends to come last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n… {len(text) - limit} characters left out …\n{text[-limit // 2 :]}"
