"""Replay real merges: how often the two sides would have clashed, and what merging by symbol makes of them.

    python -m benchmarks.merges REPO...

A pair is a file that both parents of a merge changed since their merge base, each in its own way.
It is flagged if the symbols that the two sides touched overlap. `git merge-file` says whether it conflicts.
"""

import argparse
import difflib
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.merge_audit import GRAMMARS, differ_only_in_order, is_python, wrongs
from benchmarks.merge_pairs import Pair, pairs
from weft_ls.symbols import conflicts, decode, merge, overlap, touched

_REPORT = """\
  flagged: {clean flagged} of {clean} that git merges cleanly, \
{conflicting flagged} of {conflicting} where it conflicts
  git conflicts, no common symbol: merged {apart merged} of {apart}, {apart wrong} wrong; as committed: \
{apart identical} byte for byte, {apart reordered} more up to order
  git conflicts, a common symbol: merged {common merged} of {common}, {common wrong} wrong; as committed: \
{common identical} byte for byte, {common reordered} more up to order
  git merges cleanly: the same bytes {clean same}, other bytes {clean other}, \
refused {clean refused}, {clean wrong} wrong"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay the merges that lead to each repository's HEAD.")
    parser.add_argument("repositories", metavar="REPO", nargs="+", type=Path)
    parser.add_argument("--suffix", choices=GRAMMARS, default=".py", help="the files to replay")
    parser.add_argument(
        "--core", action="store_true", help="leave out tests, docs, examples and Python that `ast` refuses"
    )
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep the pairs there, for the next run")
    parser.add_argument(
        "--show", action="store_true", help="print refusals, and how results differ from commits"
    )
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for repository in arguments.repositories:
        try:
            found = pairs(repository, [f"*{arguments.suffix}"], "HEAD", arguments.cache)
        except subprocess.CalledProcessError as error:
            parser.error(f"{repository}: {decode(error.stderr).strip()}")
        chosen = [pair for pair in found if not arguments.core or is_core(pair)]
        counts = Counter(outcome for pair in chosen for outcome in replay(pair, show=arguments.show))
        _report(str(repository), counts)
        total += counts
    if len(arguments.repositories) > 1:
        _report("total", total)


def replay(pair: Pair, *, show: bool) -> Iterator[str]:
    """The counts that a pair adds to."""
    texts = pair.path, pair.base, pair.ours, pair.theirs
    by_git = "conflicting" if pair.by_git is None else "clean"
    flagged = is_flagged(pair)
    kind = by_git if by_git == "clean" else "common" if flagged else "apart"
    yield from {by_git, kind}
    if flagged:
        yield f"{by_git} flagged"
    merged = merge(*texts)
    if merged is None:
        yield f"{kind} refused"
        if show and kind != "common":
            _show(pair, f"{kind}, refused in {', '.join(sorted(conflicts(*texts)))}")
        return
    yield f"{kind} merged"
    if found := wrongs(*texts, merged):
        yield f"{kind} wrong"
        if show:
            _show(pair, f"{kind}, WRONG: {'; '.join(found)}")
    known = pair.by_git or pair.committed or ""
    if kind == "clean":
        yield "clean same" if merged == known else "clean other"
    elif merged == known or differ_only_in_order(pair.path, merged, known):
        yield f"{kind} identical" if merged == known else f"{kind} reordered"
    if show and merged != known:
        names = "weft", "git" if kind == "clean" else "committed"
        lines = difflib.unified_diff(merged.splitlines(), known.splitlines(), *names, n=2, lineterm="")
        _show(pair, "\n".join([f"{kind}, differs", *lines]))


def is_core(pair: Pair) -> bool:
    if "test" in pair.path or pair.path.startswith(("docs/", "examples/")):
        return False
    texts = pair.base, pair.ours, pair.theirs
    return not pair.path.endswith(".py") or all(is_python(text.encode(errors="replace")) for text in texts)


def is_flagged(pair: Pair) -> bool:
    ours, theirs = (touched(pair.path, pair.base, side) for side in (pair.ours, pair.theirs))
    return any(overlap(one, other) for one in ours for other in theirs)


def _show(pair: Pair, text: str) -> None:
    print(f"== {pair.commit[:10]} {pair.path}: {text}".encode(errors="replace").decode())


def _report(title: str, counts: Counter[str]) -> None:
    print(title, _REPORT.format_map(counts), sep="\n", flush=True)


if __name__ == "__main__":
    main()
