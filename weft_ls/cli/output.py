"""Writing to the terminal. Whatever a person or an agent wrote reaches it as plain text only."""

import functools
import json
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from weft_ls.protocol.base import Model

_COLOUR_SEQUENCE = re.compile(r"\x1b\[[0-9;:]*[mK]")
# Controls other than tab and newline, and the overrides that make text read in another order than it runs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_CONTROL_PICTURES = 0x2400
_NARROWEST_TEXT = 20


def plain(text: str) -> str:
    """Drop colours, and show every other control character instead of obeying it."""
    return _UNPRINTABLE.sub(_picture, _COLOUR_SEQUENCE.sub("", text.replace("\r\n", "\n")))


def styled(*parts: str | tuple[str, str] | Text) -> Text:
    """Join strings, (string, style) pairs and earlier results. All text for the terminal is made here."""
    text = Text()
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        elif isinstance(part, str):
            text.append(plain(part))
        else:
            text.append(plain(part[0]), part[1])
    return text


def say(*parts: str | tuple[str, str] | Text, indent: int = 0, wrap: bool = True) -> None:
    """Lines are wrapped only on a terminal, and never where `wrap` is off, so that they can be copied."""
    text = styled(*parts)
    lines = _wrapped(text, indent) if wrap else text.split(allow_blank=True)
    console().print(Text("\n").join(Text(" " * indent) + line for line in lines), soft_wrap=True)


def say_after(mark: tuple[str, str], *parts: str | tuple[str, str] | Text, indent: int = 0) -> None:
    """Like `say`, with every line after the first starting clear of the mark."""
    width = len(mark[0])
    lines = _wrapped(styled(*parts), indent + width)
    say(mark, Text("\n" + " " * width).join(lines), indent=indent, wrap=False)


def say_each(lines: Iterable[Text], indent: int = 0) -> None:
    for line in lines:
        say(line, indent=indent)


def stream(text: str, style: str = "") -> None:
    """Write part of a line."""
    # Rich would turn tabs into spaces, which it cannot count without the start of the line.
    console().print(Segments([Segment(plain(text), Style.parse(style))]), end="", soft_wrap=True)


def draw(renderable: RenderableType) -> None:
    console().print(renderable)


def print_json(document: Model | Mapping[str, Any]) -> None:
    print(json.dumps(document.to_wire() if isinstance(document, Model) else document))


def tell(document: Model | Mapping[str, Any], as_json: bool, *parts: str | tuple[str, str] | Text) -> None:
    """A command's result, as JSON or as a sentence."""
    if as_json:
        print_json(document)
    else:
        say(*parts)


def complain(message: str) -> None:
    print(f"weft: {plain(message)}", file=sys.stderr)


def can_prompt() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str) -> str:
    """Read one line from the person; the end of input is an empty answer."""
    stream(question, "bold")
    return sys.stdin.readline().strip()


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N] ").lower() in ("y", "yes")


@functools.cache
def console() -> Console:
    return _Console(markup=False, emoji=False, highlight=False)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which here means that the answer was no.
        self.quiet = True
        raise BrokenPipeError


def _wrapped(text: Text, indent: int) -> Iterable[Text]:
    if not console().is_terminal:
        return text.split(allow_blank=True)
    return text.wrap(console(), max(console().width - indent, _NARROWEST_TEXT))


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < ord(" ") else "\N{REPLACEMENT CHARACTER}"
