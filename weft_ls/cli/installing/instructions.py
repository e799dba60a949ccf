"""The managed block in an agent's file of instructions. It works on bytes, whatever else the file holds."""

import codecs
import re

_BLOCK = b"""\
<!-- weft:begin (managed by `weft init`; `weft deinit` removes it) -->
## Working beside other agents

Other agents, and the person, may be editing this repository. Weft keeps track of who is in which function.

- Uncommitted changes that you did not make are someone's work. Never revert, stash or commit them.
- If Weft denies an edit, do other work first or ask the person. Never get around it with the shell.
- Claude Code commits exactly its own lines, even in a shared file, with `weft commit -m "message"`.
- Claude Code's edits, and those of a card on Weft's board, are claimed automatically. Any other agent
  picks a name of its own and passes `--session NAME` to each of these:
  - `weft session start "your task"` first, and `weft session end` last
  - `weft claim 'FILE#SYMBOL' --reason "why"` before editing, or a file or glob; exit 1 means it is taken
  - `weft release` when you have finished there, and `weft preflight --staged` before you commit
<!-- weft:end -->"""

_BEGIN = re.compile(rb"(?:^|(?<=\A\xef\xbb\xbf))<!-- weft:begin\b", re.MULTILINE)
_END = re.compile(rb"^<!-- weft:end -->", re.MULTILINE)
_NEWLINE_AFTER = re.compile(rb"\r?\n")


def with_block(content: bytes) -> bytes:
    """Raises `ValueError`, like `without_block`."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content:
        raise ValueError("it is not saved as UTF-8")
    if found := _find(content):
        start, end = found
        return content[:start] + _BLOCK.replace(b"\n", _newline(content[start:end])) + content[end:]
    newline = _newline(content)
    block = _BLOCK.replace(b"\n", newline)
    if content in (b"", codecs.BOM_UTF8):
        return content + block + newline
    # The file keeps its way of ending, which is how `without_block` knows what to take out.
    return content + newline + (block + newline if content.endswith(b"\n") else newline + block)


def without_block(content: bytes) -> bytes:
    while found := _find(content):
        before, after = content[: found[0]], content[found[1] :]
        newline = _newline(content[found[0] : found[1]])
        if ending := _NEWLINE_AFTER.match(after):
            after = after[ending.end() :]
            if before.removesuffix(newline).endswith(b"\n"):
                before = before.removesuffix(newline)
        elif not after:
            before = before.removesuffix(newline).removesuffix(newline)
        content = before + after
    return content


def _find(content: bytes) -> tuple[int, int] | None:
    begin = _BEGIN.search(content)
    if begin is None:
        return None
    end, again = _END.search(content, begin.end()), _BEGIN.search(content, begin.end())
    if end is None or (again and again.start() < end.start()):
        raise ValueError("its `<!-- weft:begin` line has no `<!-- weft:end -->` line to match")
    return begin.start(), end.end()


def _newline(content: bytes) -> bytes:
    return b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
