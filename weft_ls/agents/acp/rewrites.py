"""What an agent's edit will leave of a file, worked out from what it tells of the edit."""

import contextlib
from pathlib import Path

from weft_ls.agents.acp.calls import Change, Frame, within
from weft_ls.authorship import merge_lines
from weft_ls.protocol.intents import Inapplicable
from weft_ls.workspace.disk import read_disk


def contents(path: str) -> bytes | None:
    """None also for a file that cannot be read, which the gate then reports."""
    with contextlib.suppress(OSError):
        return read_disk(Path(path))
    return None


def outdated(path: str) -> Inapplicable:
    return Inapplicable(
        f"Weft turned this edit back and wrote nothing: {path} changed after your edit was worked out. "
        "Read the file again with your file-reading tool, then redo your change on what is there now."
    )


def as_text(path: str, content: bytes | None) -> str:
    try:
        return (content or b"").decode()
    except UnicodeDecodeError:
        raise Inapplicable(f"{path} is not UTF-8, so your editing tool would damage it.") from None


def replacing(path: str, text: str) -> Change:
    return Change(path, lambda _: text.encode(), whole=True)


def merging(path: str, old: str, new: str) -> Change:
    """For an edit that is made on the file as it is by then. `old` and `new` are whole texts."""

    def rewrite(now: bytes | None) -> bytes | None:
        base, ours = _with_endings_of(as_text(path, now), old, new)
        merged = merge_lines(base.encode(), now or b"", ours.encode(), None)
        if merged is None or merged.conflicts:
            raise outdated(path)
        return merged.content

    return Change(path, rewrite)


def from_diff(diff: Frame, folder: str) -> Change:
    """Agents differ on whether a diff's texts are whole, and on whether they work the edit out again."""
    path, old, new = within(folder, diff["path"]), diff.get("oldText"), diff["newText"]
    if not old:
        return replacing(path, new)
    found = contents(path)

    def rewrite(now: bytes | None) -> bytes:
        text = as_text(path, now)
        before, after = _with_endings_of(text, old, new)
        if now != found or before not in text:
            raise outdated(path)
        return text.replace(before, after, 1).encode()

    return Change(path, rewrite)


def _with_endings_of(file: str, old: str, new: str) -> tuple[str, str]:
    if "\r\n" in file and "\r\n" not in old and old not in file:
        return old.replace("\n", "\r\n"), new.replace("\r\n", "\n").replace("\n", "\r\n")
    return old, new
