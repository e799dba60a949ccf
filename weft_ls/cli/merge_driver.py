"""`weft merge-driver` as git runs it for each file that both sides changed. Imports little."""

import subprocess
import sys
from pathlib import Path

from weft_ls.protocol.errors import Misuse
from weft_ls.symbols import WHOLE_FILE, decode, label, outline
from weft_ls.symbols.merging import merge_in_pieces
from weft_ls.symbols.merging.markers import MARKER_SIZE, with_markers

USAGE = "Give the files BASE OURS THEIRS and the PATH that they stand for, or --install or --remove."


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
        text = with_markers(merged, like=texts[1], size=size, style=_conflict_style())
    files[1].write_bytes(text.encode("utf-8", "surrogateescape"))
    return merged.conflicts


def _marker_size(words: list[str]) -> int:
    if words and not (words[0].isdecimal() and 0 < int(words[0][:5]) < 1000):
        raise Misuse(f"The length of a conflict marker is a number from 1 to 999, not {words[0]!r}.")
    return int(words[0]) if words else MARKER_SIZE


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
