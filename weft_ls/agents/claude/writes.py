"""Edit, Write and NotebookEdit as intents that foretell the bytes Claude Code will leave.

A hook sees the input after Claude Code has made its path absolute and trimmed trailing whitespace.
"""

import re
from functools import partial

from weft_ls.agents.claude import notebooks
from weft_ls.agents.claude.file_text import FileText
from weft_ls.agents.claude.frames import Frame
from weft_ls.protocol.intents import Inapplicable, WriteIntent

WRITING_TOOLS = frozenset({"Edit", "Write", "NotebookEdit"})

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_BEFORE_OPENING_QUOTE = " \t\n\r([{\u2013\u2014"


def write_intent(call: str, tool: str, path: str, arguments: Frame) -> WriteIntent:
    if tool == "Write":
        return WriteIntent(call, path, partial(_write, arguments["content"]), whole=True)
    if tool == "NotebookEdit":
        return WriteIntent(call, path, partial(notebooks.edit, arguments))
    everywhere = bool(arguments.get("replace_all"))
    return WriteIntent(
        call, path, partial(_edit, arguments["old_string"], arguments["new_string"], everywhere)
    )


def _write(content: str, data: bytes | None) -> bytes:
    file = FileText.decode(data)
    return file.encode(content) if content else b""


def _edit(old: str, new: str, everywhere: bool, data: bytes | None) -> bytes:
    file = FileText.decode(data)
    if not old:
        if file.text.strip():
            raise Inapplicable("The file already exists. Read it, then edit it.")
        return file.encode(file.with_usual_endings(new))
    if data is None:
        raise Inapplicable("The file does not exist.")
    return file.encode(file.with_original_endings(_replace(file.text, old, new, everywhere)))


def _replace(text: str, old: str, new: str, everywhere: bool) -> str:
    if old not in text:
        start = text.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
        if start < 0:
            raise Inapplicable("The text to replace is not in the file. Read it again and redo the edit.")
        old = text[start : start + len(old)]
        new = _curl_quotes_like(old, new)
    if not everywhere and (count := text.count(old)) > 1:
        raise Inapplicable(f"The text to replace is in the file {count} times. Include more around it.")
    if not new and not old.endswith("\n") and old + "\n" in text:
        old += "\n"
    if old == new:
        raise Inapplicable("The edit would change nothing.")
    return text.replace(old, new)


def _curl_quotes_like(model: str, text: str) -> str:
    def curl(opening: str, closing: str, quote: re.Match[str]) -> str:
        opens = quote.start() == 0 or quote.string[quote.start() - 1] in _BEFORE_OPENING_QUOTE
        return opening if opens else closing

    for straight, opening, closing in (('"', "\u201c", "\u201d"), ("'", "\u2018", "\u2019")):
        if opening in model or closing in model:
            text = re.sub(straight, partial(curl, opening, closing), text)
    return text
