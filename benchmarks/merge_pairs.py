"""The files that both parents of a merge changed, with what git and the maintainers made of them."""

import pickle
import subprocess
import tempfile
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from weft_ls.symbols import decode


class Pair(NamedTuple):
    commit: str
    path: str
    base: str
    ours: str
    theirs: str
    by_git: str | None
    """None where `git merge-file` conflicts."""
    committed: str | None
    """None where the merge removed or renamed the file."""


def pairs(repository: Path, patterns: list[str], revisions: str, cache: Path | None) -> list[Pair]:
    if cache is None:
        return list(_read(repository, patterns, revisions))
    key = repr((_git(repository, "rev-parse", revisions), patterns, Pair._fields))
    file = cache / blake2b(key.encode(), digest_size=8).hexdigest()
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps([tuple(pair) for pair in _read(repository, patterns, revisions)]))
    return [Pair(*fields) for fields in pickle.loads(file.read_bytes())]


def _read(repository: Path, patterns: list[str], revisions: str) -> Iterator[Pair]:
    merges = _git(repository, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", revisions)
    for commit, *parents in map(str.split, decode(merges).splitlines()):
        # Unrelated histories have no merge base, which git reports as a failure.
        base = decode(_git(repository, "merge-base", *parents, check=False)).strip()
        if not base or base in parents:
            continue
        theirs = _modified(repository, base, parents[1], patterns)
        ours = _modified(repository, base, parents[0], patterns) if theirs else {}
        for path in sorted(ours.keys() & theirs.keys()):
            blobs = (*ours[path], theirs[path][1])
            if len(set(blobs)) < len(blobs):
                continue
            old, mine, other = (_git(repository, "cat-file", "blob", blob) for blob in blobs)
            committed = _git(repository, "cat-file", "blob", f"{commit}:{path}", check=False)
            by_git = _merge_file(old, mine, other)
            yield Pair(
                commit, path, decode(old), decode(mine), decode(other), by_git, decode(committed) or None
            )


def _merge_file(base: bytes, ours: bytes, theirs: bytes) -> str | None:
    sides = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        done = subprocess.run(
            ["git", "merge-file", "-p", *sides], cwd=folder, capture_output=True, check=False
        )
    return None if done.returncode else decode(done.stdout)


def _modified(repository: Path, base: str, commit: str, patterns: list[str]) -> dict[str, list[str]]:
    """The old and new blob of each file that exists in both commits."""
    listing = _git(repository, "diff-tree", "-r", "-z", "--diff-filter=M", base, commit, "--", *patterns)
    fields = decode(listing).split("\0")[:-1]
    return {path: entry.split()[2:4] for entry, path in zip(fields[::2], fields[1::2], strict=True)}


def _git(repository: Path, *arguments: str, check: bool = True) -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=check).stdout
