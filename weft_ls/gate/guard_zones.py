"""The places around one card: its own, those that anyone may read, and those that are guarded."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from weft_ls.board.record import CardRecord
from weft_ls.guards.places import SETTINGS_NAMES, Kind, Reach, Zone, concern_of, is_within
from weft_ls.system import locations
from weft_ls.system.address import private_folder
from weft_ls.system.shelves import PROJECT_FOLDERS
from weft_ls.workspace.workspace import Workspace

Environment = Mapping[str, str]

_SYSTEM = (
    "/bin /sbin /lib /lib32 /lib64 /usr /opt /nix/store /snap /sys /System /Library /Applications "
    "/home/linuxbrew /etc/os-release /etc/hosts /etc/ssl/certs /etc/alternatives /etc/localtime "
    "/proc/cpuinfo /proc/meminfo /proc/version /proc/loadavg /proc/sys "
    "/etc/debian_version /etc/lsb-release /etc/redhat-release /etc/alpine-release /etc/issue /etc/timezone"
)
_DEVICES = ("null", "zero", "random", "urandom", "tty", "stdin", "stdout", "stderr", "fd", "tcp", "udp")
_LIBRARIES = (
    ".cargo/registry .cargo/git .rustup go/pkg .m2/repository .gradle/caches .nuget/packages .pub-cache "
    ".nvm .volta .bun/install .pyenv .rbenv .asdf .sdkman .local/lib .local/bin .local/share/uv/python "
    ".local/share/mise .local/share/pnpm .local/share/virtualenvs .virtualenvs .cache/uv .cache/pypoetry "
    ".cargo/env .npm .gem/ruby .cache/pip .cache/pre-commit .cache/go-build .cache/ms-playwright .cache/yarn "
    ".agents/skills .codex/skills .gemini/skills .config/opencode/skills .local/share/opencode/tool-output"
)
_AGENT_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG")
_ENVIRONMENTS = ("VIRTUAL_ENV", "CONDA_PREFIX", "GOROOT", "GOMODCACHE", "JAVA_HOME")


def surroundings(workspace: Workspace, environment: Environment) -> list[Zone]:
    """Those that stay as they are while an agent runs. Of two at one place, the later counts."""
    home, repository = home_of(environment), workspace.trees.repository
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude")
    config = Path(environment.get("XDG_CONFIG_HOME") or f"{home}/.config")
    temps = temp_folders(environment)
    # A project's own folder of programs opens nothing in it.
    programs = [each for each in _programs(environment) if not is_within(home, real(each))]
    programs = [each for each in programs if not workspace.trees.tree_of(Path(real(each)))]
    return [
        *_zones(
            "readable", [*_SYSTEM.split(), *programs, *(f"{home}/{each}" for each in _LIBRARIES.split())]
        ),
        *(Zone(temp, "readable", ("pytest-of-*",)) for temp in temps),
        *_zones("outside", [home, *_projects_beside(repository.root)]),
        *(Zone(f"/dev/{name}", "free") for name in _DEVICES),
        *_zones("settings", filter(None, map(environment.get, _AGENT_HOMES))),
        *_zones("settings", (config / name for name in ("git", "goose", "opencode"))),
        *_zones("readable", (claude / name for name in ("skills", "plugins", "commands", "agents"))),
        *_zones("free", [claude / "plans", f"{home}/.gemini/tmp"]),
        Zone(real(claude / "projects"), "free", ("*", "memory")),
        Zone(real(claude / "projects"), "readable", ("*", "*", "tool-results")),
        *(Zone(temp, "free", (name,)) for temp in temps for name in (f"claude-{os.getuid()}", "opencode")),
        *_zones("weft", [*locations.own_folders(), private_folder()]),
        # A worktree's own.
        *_zones("free", (temp for temp in temps if Path(temp).parent == Path(real(private_folder())))),
    ]


def work_zones(workspace: Workspace, record: CardRecord, own: Path) -> list[Zone]:
    """The repository's, which come after the surroundings. `own` is the card's tree."""
    repository = workspace.trees.repository
    return [
        *_zones("tree", [repository.root, *workspace.worktrees.present.values()]),
        *_zones("own", [own]),
        *_zones("free", [workspace.sandboxes.temp_folder(record)] if record.sandbox else []),
        *_zones("git", filter(None, [repository.common, own / ".git"])),
        *_zones("settings", _linked_settings(own)),
        *_zones("settings", (repository.root / name for name in PROJECT_FOLDERS)),
        *_zones("readable", [_skills()]),
    ]


def is_state(workspace: Workspace, path: str) -> bool:
    """Whether a real path is Weft's own. The worktrees and skills that lie there are not."""
    others: list[str | Path] = [
        workspace.trees.repository.root,
        *workspace.worktrees.present.values(),
        _skills(),
    ]
    own = [*locations.own_folders(), private_folder()]
    concern = concern_of(Reach(path, "read"), [*_zones("weft", own), *_zones("tree", others)])
    return concern is not None and concern.why == "weft"


def temp_folders(environment: Environment) -> set[str]:
    """Those that all programs share."""
    return {real(each) for each in ("/tmp", "/var/tmp", environment.get("TMPDIR")) if each}


def randomly_named(temps: Iterable[str]) -> set[str]:
    """What `mktemp` and its like have made at the top of these folders."""
    return {str(path) for temp in temps for path in Path(temp).glob("tmp??????*")}


def home_of(environment: Environment) -> str:
    return real(environment.get("HOME") or Path.home())


def real(path: str | Path) -> str:
    return os.path.realpath(path)


def _zones(kind: Kind, paths: Iterable[str | Path]) -> list[Zone]:
    return [Zone(real(path), kind) for path in paths]


def _skills() -> Path:
    return locations.user_settings_file().with_name("skills")


def _programs(environment: Environment) -> list[str]:
    named = [*environment.get("PATH", "").split(os.pathsep), *map(environment.get, _ENVIRONMENTS)]
    return [each for each in named if each and each.startswith("/")]


def _projects_beside(root: Path) -> list[Path]:
    """A project under /opt or /usr/src does not make its neighbours system libraries."""
    return [root.parent] if len(root.parent.parts) > 2 else []


def _linked_settings(tree: Path) -> list[str]:
    """What such a link leads to is the settings, whatever its name."""
    named = (f"{tree}/{name}" for name in (*SETTINGS_NAMES, ".claude/settings.json", ".git/hooks"))
    return [path for path in named if os.path.islink(path)]  # noqa: PTH114 - it never raises
