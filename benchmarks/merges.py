"""Replay real merges, and count how often the two sides would have clashed.

    python -m benchmarks.merges REPO...

A pair is a Python file that both parents of a merge changed since their merge base, each in its own way.
It is flagged if the symbols that the two sides touched overlap. `git merge-file` says whether it conflicts.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from weft_ls.symbols import decode, overlap, touched


class Pair(NamedTuple):
    path: str
    base: bytes
    ours: bytes
    theirs: bytes


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay the merges that lead to each repository's HEAD.")
    parser.add_argument("repositories", metavar="REPO", nargs="+", type=Path)
    parser.add_argument("--without-tests", action="store_true", help='leave out paths that contain "test"')
    arguments = parser.parse_args()
    total: Counter[tuple[bool, bool]] = Counter()
    for repository in arguments.repositories:
        try:
            chosen = [
                pair for pair in pairs(repository) if not (arguments.without_tests and "test" in pair.path)
            ]
        except subprocess.CalledProcessError as error:
            parser.error(f"{repository}: {decode(error.stderr).strip()}")
        counts = Counter((conflicts(pair), is_flagged(pair)) for pair in chosen)
        _report(str(repository), counts)
        total += counts
    if len(arguments.repositories) > 1:
        _report("total", total)


def pairs(repository: Path) -> Iterator[Pair]:
    for line in _git(
        repository, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"
    ).splitlines():
        parents = line.decode().split()[1:]
        # Unrelated histories have no merge base, which git reports as a failure.
        base = _git(repository, "merge-base", *parents, check=False).decode().strip()
        if not base or base in parents:
            continue
        ours, theirs = (_modified(repository, base, parent) for parent in parents)
        for path in sorted(ours.keys() & theirs.keys()):
            blobs = (*ours[path], theirs[path][1])
            if len(set(blobs)) == len(blobs):
                yield Pair(path, *(_git(repository, "cat-file", "blob", blob) for blob in blobs))


def is_flagged(pair: Pair) -> bool:
    ours, theirs = (touched(pair.path, decode(pair.base), decode(side)) for side in (pair.ours, pair.theirs))
    return any(overlap(one, other) for one in ours for other in theirs)


def conflicts(pair: Pair) -> bool:
    sides = {"ours": pair.ours, "base": pair.base, "theirs": pair.theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        return (
            subprocess.run(["git", "merge-file", "--quiet", *sides], cwd=folder, check=False).returncode != 0
        )


def _modified(repository: Path, base: str, commit: str) -> dict[str, list[str]]:
    """The old and new blob of each Python file that exists in both commits."""
    listing = _git(repository, "diff-tree", "-r", "-z", "--diff-filter=M", base, commit, "--", "*.py")
    fields = decode(listing).split("\0")[:-1]
    return {path: entry.split()[2:4] for entry, path in zip(fields[::2], fields[1::2], strict=True)}


def _git(repository: Path, *arguments: str, check: bool = True) -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=check).stdout


def _report(title: str, counts: Counter[tuple[bool, bool]]) -> None:
    clean, conflicting = (
        f"{counts[kind, True]}/{counts[kind, True] + counts[kind, False]}" for kind in (False, True)
    )
    print(f"{title}: flagged {clean} that git merges cleanly, {conflicting} where it conflicts", flush=True)


if __name__ == "__main__":
    main()
