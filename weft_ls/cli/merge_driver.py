"""`weft merge-driver` as git runs it for each file that both sides changed. Imports little."""

import subprocess
import sys
from pathlib import Path

from weft_ls.protocol.errors import Misuse
from weft_ls.symbols import WHOLE_FILE, decode, label, outline
from weft_ls.symbols.merging import Clash, Merged, merge_in_pieces
from weft_ls.symbols.merging.lines import split
from weft_ls.symbols.text import Difference, difference

USAGE = "Give the files BASE OURS THEIRS and the PATH that they stand for, or --install or --remove."
_MARKER_SIZE = 7


def run(words: list[str]) -> int:
    names = merge_files(words)
    if names:
        where = repr(words[3]) if not words[3].isprintable() else words[3]
        print(f"weft: {where} conflicts in {', '.join(sorted(map(label, names)))}", file=sys.stderr)
    return int(bool(names))


def merge_files(words: list[str]) -> frozenset[str]:
    """Leaves the result in OURS, and returns the symbols that conflict."""
    if len(words) not in (4, 5):
        raise Misuse(USAGE)
    files, path, size = [Path(word).absolute() for word in words[:3]], words[3], _marker_size(words[4:])
    try:
        texts = [decode(file.read_bytes()) for file in files]
    except OSError as error:
        raise Misuse(f"Cannot read {error.filename}: {error.strerror}. {USAGE}") from error
    if not all(outline(path, text).parsed for text in texts):
        return _merge_as_git_does(files, size)
    merged = merge_in_pieces(path, *texts)
    text = merged.text
    if text is None:
        text = _with_markers(merged, size, "\r\n" if "\r\n" in texts[1] else "\n", _conflict_style())
    files[1].write_bytes(text.encode("utf-8", "surrogateescape"))
    return merged.conflicts


def _marker_size(words: list[str]) -> int:
    if words and not (words[0].isdecimal() and 0 < int(words[0][:5]) < 1000):
        raise Misuse(f"The length of a conflict marker is a number from 1 to 999, not {words[0]!r}.")
    return int(words[0]) if words else _MARKER_SIZE


def _merge_as_git_does(files: list[Path], size: int) -> frozenset[str]:
    base, ours, theirs = files
    labels = ["-L", "ours", "-L", "base", "-L", "theirs"]
    done = subprocess.run(
        ["git", "merge-file", "--quiet", f"--marker-size={size}", *labels, ours, base, theirs], check=False
    )
    return frozenset([WHOLE_FILE] if done.returncode else [])


def _conflict_style() -> str:
    done = subprocess.run(
        ["git", "config", "merge.conflictStyle"], capture_output=True, text=True, check=False
    )
    return done.stdout.strip()


def _with_markers(merged: Merged, size: int, ending: str, style: str) -> str:
    parts = []
    for piece in merged.pieces:
        if not isinstance(piece, Clash):
            parts.append(piece)
            continue
        ours, theirs = split(piece.ours), split(piece.theirs)
        everything = Difference(0, len(ours), len(theirs))
        start, ours_end, theirs_end = everything if style == "diff3" else difference(ours, theirs)
        parts += [*ours[:start], f"{'<' * size} ours{ending}", *ours[start:ours_end]]
        if style.endswith("diff3"):
            parts += [f"{'|' * size} base{ending}", piece.base]
        parts += ["=" * size + ending, *theirs[start:theirs_end], f"{'>' * size} theirs{ending}"]
        parts += ours[ours_end:]
    return "".join(parts)
