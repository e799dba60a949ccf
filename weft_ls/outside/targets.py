"""From what a person types, `FILE`, `FOLDER`, `GLOB` or `FILE#SYMBOL`, to the area that it means."""

import os
import re
from dataclasses import replace
from pathlib import Path

from weft_ls.claims import Area, File
from weft_ls.claims.areas import escaped
from weft_ls.protocol.errors import Misuse
from weft_ls.symbols import WHOLE_FILE, decode
from weft_ls.symbols.names import definition_of
from weft_ls.workspace.disk import read_disk
from weft_ls.workspace.workspace import Workspace

_WILDCARD = re.compile(r"[*?\[]")
# Each one multiplies the time that a match can take.
_MOST_STARS = 6


async def area_of(workspace: Workspace, folder: Path, target: str) -> Area:
    """A name that is on disk is never a glob or a symbol, so `app/[id].tsx` means that file."""
    if not os.path.lexists(folder / target):
        _refuse_near_miss(workspace, folder, target)
        splits = [(target[:at], target[at + 1 :]) for at, letter in enumerate(target) if letter == "#"]
        on_disk = [(path, symbol) for path, symbol in splits if os.path.isfile(folder / path)]  # noqa: PTH113
        if splits:
            return await _symbols(workspace, folder, *(on_disk or splits)[0])
        if _WILDCARD.search(target):
            return _glob(workspace, folder, target)
    if target.endswith("/") or os.path.isdir(folder / target):  # noqa: PTH112
        return _under(workspace, folder / target, "**")
    return Area(*_file(workspace, folder, target))


async def definitions_in(workspace: Workspace, file: File) -> set[str] | None:
    """None for a file that is claimed whole or not at all."""
    outline = await workspace.parser.outline(file.path, decode(read_disk(file.location)))
    return set(map(definition_of, outline.in_lines(0, len(outline.lines)))) if outline.parsed else None


def _refuse_near_miss(workspace: Workspace, folder: Path, target: str) -> None:
    """Taken for a file that is yet to be made, it would be found free."""
    path, colon, _ = target.partition(":")
    if colon and os.path.isfile(folder / path):  # noqa: PTH113
        raise Misuse(f"There is no file {target}. Name a place in it by its symbol, as {path}#NAME.")
    path, tree = target.partition("#")[0], workspace.trees.tree_of(folder)
    first, slash, _ = path.partition("/")
    if tree and slash and not os.path.lexists(folder / first) and os.path.isfile(tree / path):  # noqa: PTH113
        meant = os.path.relpath(tree / path, folder) + target[len(path) :]
        raise Misuse(f"Targets are read from the current folder. Give {meant}, or ./{target} for a new file.")


async def _symbols(workspace: Workspace, folder: Path, path: str, symbol: str) -> Area:
    """A class stands for its members too, and a method may be named without its class."""
    is_glob = _WILDCARD.search(path) and not os.path.lexists(folder / path)
    if not path or not symbol.strip() or is_glob or os.path.isdir(folder / path):  # noqa: PTH112
        raise Misuse(f"{path}#{symbol} does not name one file and one symbol, as cart.py#Cart.total does.")
    file = _file(workspace, folder, path)
    defined = await definitions_in(workspace, file)
    if defined is None or symbol == WHOLE_FILE:
        return Area(*file)
    inner = sorted(name for name in defined if name.endswith(f".{symbol}"))
    if inner and not any(name == symbol or name.startswith(f"{symbol}.") for name in defined):
        if len(inner) > 1:
            raise Misuse(f"{file.path} has several of that name. Say which: {', '.join(inner[:20])}.")
        symbol = inner[0]
    members = {name for name in defined if name.startswith(f"{symbol}.")}
    return Area(*file, symbols=frozenset({symbol, *members}))


def _glob(workspace: Workspace, folder: Path, target: str) -> Area:
    if len(re.findall(r"\*+", target)) > _MOST_STARS:
        raise Misuse(f"{target} has more than the limit of {_MOST_STARS} wildcards. Claim several globs.")
    parts = list(Path(target).parts)
    base = folder
    while not _WILDCARD.search(parts[0]) or (len(parts) > 1 and os.path.lexists(base / parts[0])):
        base /= parts.pop(0)
    if ".." in parts:
        raise Misuse(f"{target} has `..` after a wildcard. Write it without.")
    area = _under(workspace, base, "/".join(parts), any_depth="/" not in target)
    if "/" in target and "/" not in area.path:
        area = replace(area, path=f"./{area.path}")
    try:
        area.includes(File(area.tree, "probe"))
    except (ValueError, re.error) as error:
        raise Misuse(f"{target} is not a glob that Weft can read: {error}.") from None
    return area


def _under(workspace: Workspace, folder: Path, pattern: str, *, any_depth: bool = False) -> Area:
    real = Path(os.path.realpath(folder))
    tree = workspace.trees.tree_of(real)
    if tree is None:
        raise Misuse(f"{real} is not in this repository.")
    if real != tree:
        pattern = f"{escaped(real.relative_to(tree).as_posix())}/{'**/' * any_depth}{pattern}"
    return Area(str(tree), pattern, glob=True)


def _file(workspace: Workspace, folder: Path, path: str) -> File:
    file = workspace.trees.locate(folder / path)
    if file is None:
        raise Misuse(f"{path} is not in this repository.")
    return file
