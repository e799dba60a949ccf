"""What a commit or a push would change, by symbol.

Git runs here and not in the host, since a git hook is told through its environment which index to look at.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from weft_ls.protocol.claims import Claim
from weft_ls.protocol.errors import Misuse
from weft_ls.symbols import WHOLE_FILE, decode, overlap, touched


@dataclass(frozen=True)
class Change:
    before: str | None
    after: str | None
    """Ids of blobs, like `before`. None where there is no file."""


def staged_changes(tree: Path) -> dict[str, Change]:
    return _changes(tree, "--cached")


def changes_since(tree: Path, base: str) -> dict[str, Change]:
    """The commits on HEAD since it parted from `base`."""
    try:
        commit = (
            _git(tree, "rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").decode().strip()
        )
    except Misuse:
        what = "This branch has no upstream" if base == "@{upstream}" else f"There is no commit {base}"
        raise Misuse(f"{what}. Give --base a branch or commit to compare with.") from None
    return _changes(tree, f"{commit}...HEAD")


def claims_met(tree: Path, changes: dict[str, Change], claims: list[Claim]) -> list[Claim]:
    symbols = {path: _touched(tree, path, changes[path]) for path in {claim.path for claim in claims}}
    return [
        claim
        for claim in claims
        if claim.symbol == WHOLE_FILE or any(overlap(claim.symbol, name) for name in symbols[claim.path])
    ]


def _changes(tree: Path, compared: str) -> dict[str, Change]:
    listed = _git(
        tree, "diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules", compared, "--"
    )
    fields = listed.split(b"\0")
    return {
        os.fsdecode(path): Change(
            *(blob if blob.strip("0") else None for blob in entry.decode().split()[2:4])
        )
        for entry, path in zip(fields[::2], fields[1::2], strict=False)
    }


def _touched(tree: Path, path: str, change: Change) -> frozenset[str]:
    before, after = (
        _git(tree, "cat-file", "blob", blob) if blob else None for blob in (change.before, change.after)
    )
    return touched(path, decode(before), decode(after))


def _git(tree: Path, *arguments: str) -> bytes:
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0"}
    result = subprocess.run(["git", *arguments], cwd=tree, env=environment, capture_output=True, check=False)
    if result.returncode:
        raise Misuse(f"git {arguments[0]} failed: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout
