"""The kinds of argument that commands share, and the reading of prompts and images."""

import base64
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

from weft_ls.protocol import limits
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.items import Image

_MOST_COMPLETIONS = 200
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


def id_in(word: str) -> int | None:
    """Of `3` or `#3`."""
    return int(word.removeprefix("#")) if re.fullmatch(r"#?[0-9]{1,15}", word) else None


def id_parser(complaint: str) -> Callable[[object, Sequence[Token]], int]:
    def parse(_type: object, tokens: Sequence[Token]) -> int:
        if (number := id_in(tokens[0].value)) is None:
            raise ValueError(complaint)
        return number

    return parse


parse_id = id_parser("An id is a number such as 3 or #3; `weft board` lists them.")


def complete_card(_context: object) -> dict[str, str]:
    """For the shell: each card's id, with its title."""
    from weft_ls.board.prose import one_line
    from weft_ls.cli.output import plain
    from weft_ls.workspace.glance import titles_in

    titles = titles_in(Path.cwd(), _MOST_COMPLETIONS)
    return {str(card): one_line(plain(title)) for card, title in titles.items()}


A_CARD = Parameter(converter=parse_id, completer=complete_card)
CardId = Annotated[int, A_CARD, Parameter(help="The card, as 3 or '#3'.")]
Sandboxed = Annotated[bool | None, Parameter(negative="--no-sandbox")]
Networked = Annotated[bool | None, Parameter(negative="--no-network")]
Json = Annotated[bool, Parameter(help="Print one JSON document.")]
After = Annotated[tuple[str, ...], Parameter(metavar="ID", completer=complete_card)]
ImageFiles = Annotated[
    tuple[str, ...], Parameter(metavar="FILE", help="A PNG, JPEG, GIF or WebP file to send. Repeatable.")
]


def read_text(argument: str) -> str:
    """The argument itself, or standard input for `-`. Reads no further than the limit."""
    if argument == "-":
        data = sys.stdin.buffer.read(limits.PROMPT_BYTES + 1) if sys.stdin else b""
    else:
        data = argument.encode(errors="surrogateescape")
    if len(data) > limits.PROMPT_BYTES:
        raise Misuse(
            "The text is longer than the limit of 1 MiB. Put it in a file and name the file instead."
        )
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Misuse("The text is not UTF-8. Convert it, or send a picture with --image.") from None


def read_image(name: str) -> Image:
    try:
        with Path(name).open("rb") as file:
            data = file.read(limits.IMAGE_BYTES + 1)
    except OSError as error:
        raise Misuse(f"Cannot read the image {name}: {error.strerror}. Check the path.") from error
    if len(data) > limits.IMAGE_BYTES:
        raise Misuse(f"The image {name} is larger than the limit of 5 MiB. Scale it down.")
    for media_type, signature in _IMAGE_SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return Image.model_validate({"media_type": media_type, "data": base64.b64encode(data).decode()})
    raise Misuse(f"{name} is not a PNG, JPEG, GIF or WebP image. Name other files in the prompt instead.")


def read_prerequisites(words: Sequence[str]) -> list[int]:
    """`none` alone is an empty list, and commas part ids as repeating the option does."""
    ids = [] if list(words) == ["none"] else [part.strip() for word in words for part in word.split(",")]
    for each in ids:
        if id_in(each) is None:
            raise Misuse(f"--after takes a card's id, such as 3 or #3, or none; not {each[:40]!r}.")
    return [int(each.removeprefix("#")) for each in ids]


def read_budget(word: str | None) -> float | None:
    """A 0 is refused: it may be meant as nothing to spend, and the host reads it as no budget."""
    if word is None or word == "none":
        return None if word is None else 0.0
    if re.fullmatch(r"\$?(\d{1,6}(\.\d*)?|\.\d+)", word, re.ASCII) and float(word.removeprefix("$")):
        return float(word.removeprefix("$"))
    raise Misuse(
        f"--budget takes dollars above 0 and below a million, as in 5 or 0.50, or none; not {word[:40]!r}."
    )
