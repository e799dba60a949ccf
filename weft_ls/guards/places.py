"""Whether reaching a path needs the person's yes. The innermost zone around its real path decides."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

Access = Literal["read", "write"]
Kind = Literal["own", "free", "readable", "tree", "outside", "git", "settings", "weft"]
Why = Literal["tree", "outside", "git", "settings", "weft"]

# What is written under these names can run commands or loosen a guard.
SETTINGS_NAMES = frozenset(
    {".weft.toml", ".weft-disabled", ".mcp.json", "opencode.json", "opencode.jsonc", ".gitconfig"}
    | {".agents", ".claude", ".claude.json", ".codex", ".gemini", ".goose", ".opencode"}
)


@dataclass(frozen=True)
class Zone:
    path: str
    """Real. It stands for all below it too."""
    kind: Kind
    """`own` is the card's work tree, and `tree` any other."""
    below: tuple[str, ...] = ()
    """Globs for further parts of its path."""


@dataclass(frozen=True)
class Reach:
    path: str
    """Real."""
    access: Access
    deep: bool = False
    """It takes in all that lies below."""


class Grant(NamedTuple):
    path: str
    access: Access


class Concern(NamedTuple):
    reach: Reach
    why: Why


def concern_of(reach: Reach, zones: Sequence[Zone], grants: Iterable[Grant] = ()) -> Concern | None:
    """None if it may go ahead unasked."""
    why = _why(reach, zones)
    concern = Concern(reach, why) if why else None
    return None if concern is None or is_granted(concern, zones, grants) else concern


def is_granted(concern: Concern, zones: Sequence[Zone], grants: Iterable[Grant]) -> bool:
    reach, why = concern
    covering = [grant for grant in grants if is_within(reach.path, grant.path)]
    covering = [grant for grant in covering if reach.access in ("read", grant.access)]
    if why in ("git", "settings"):
        # Trusting a folder does not open the hooks in it. They must be named.
        covering = [grant for grant in covering if _why(Reach(grant.path, "write"), zones) == why]
    return bool(covering) and why != "weft"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def folder_to_trust(concern: Concern, nearest: str, home: str) -> str | None:
    """What a lasting yes would cover. `nearest` is the project or folder that the path belongs to."""
    path = concern.reach.path
    if concern.why == "weft" or (concern.why in ("git", "settings") and concern.reach.deep):
        return None
    is_too_wide = is_within(home, nearest) or posixpath.dirname(nearest) == "/"
    return path if is_too_wide or concern.why in ("git", "settings") else nearest


def _why(reach: Reach, zones: Sequence[Zone]) -> Why | None:
    kind, rest = _innermost(reach.path, zones)
    writes = reach.access == "write"
    if kind == "weft":
        return "weft"
    if reach.deep and (writes or kind != "own"):
        inside = {zone.kind for zone in zones if zone.path != reach.path and is_within(zone.path, reach.path)}
        held: tuple[Why, ...] = ("weft", "git", "settings") if writes else ("weft",)
        if why := next((why for why in held if why in inside), None):
            return why
    # Nothing runs what a card's throwaway repositories and settings hold.
    if kind == "free":
        return None
    names = {name.lower() for name in rest}
    if writes and (kind == "git" or ".git" in names):
        return "git"
    if writes and (kind == "settings" or names & SETTINGS_NAMES):
        return "settings"
    if kind == "own" or (kind in ("readable", "git") and not writes):
        return None
    return "tree" if kind == "tree" else "outside"


def _innermost(path: str, zones: Sequence[Zone]) -> tuple[Kind, list[str]]:
    """Its kind, and the parts of the path below it. Of two zones at one place, the later counts."""
    kind: Kind = "outside"
    rest = _parts(path)
    for zone in zones:
        if path.startswith(zone.path) and is_within(path, zone.path):
            parts, depth = _parts(path[len(zone.path) :]), len(zone.below)
            if 0 <= len(parts) - depth <= len(rest) and all(map(fnmatchcase, parts, zone.below)):
                kind, rest = zone.kind, parts[depth:]
    return kind, rest


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part]
