"""Settings: the user's `config.toml`, overridden by the project's `.weft.toml` as far as it is trusted."""

import contextlib
import difflib
import hashlib
import logging
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from weft_ls.protocol import limits
from weft_ls.protocol.agent_ports import Api
from weft_ls.protocol.base import explain
from weft_ls.protocol.cards import MODES_STRICTEST_FIRST, Effort, Mode
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.messages import Runnable, Trust
from weft_ls.system import locations, schema
from weft_ls.system.address import PROJECT_FILE
from weft_ls.system.github_settings import GitHubSettings
from weft_ls.system.mcp_settings import McpServerSettings, McpServerTables
from weft_ls.system.notify_settings import NotifySettings, NotifyTables
from weft_ls.system.rule_settings import RuleSettings, RuleTables, line_of
from weft_ls.system.service_settings import ServiceName, ServiceSettings
from weft_ls.system.store import Store

_TRUSTED_OF_AN_AGENT = {"command", "like", "name_model"}


_log = logging.getLogger(__name__)
_Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
_Duration = Annotated[float, Field(ge=0, le=1_000_000)]
_Dollars = Annotated[float, Field(ge=0, le=1_000_000)]
_Pauses = Annotated[list[Annotated[float, Field(gt=0, le=1_000_000)]], Field(min_length=1)]


def _plain_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        raise ValueError("give http:// or https://, a host and a path; a key goes in `key_variable`")
    return url


def _variable_name(name: str) -> str:
    """A key that was pasted here would be quoted in a card's problem, and so be stored."""
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", name):
        raise ValueError("give the name of a variable, such as OPENROUTER_API_KEY, and not the key itself")
    return name


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="forbid")


class AgentSettings(_Table):
    command: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)] | None = None
    like: str | None = None
    """For an agent of one's own: the built-in one that it works like. By default it speaks ACP."""
    model: str | None = None
    subagent_model: str | None = None
    name_model: str | None = None
    """Names its cards, and may be of another service."""


class ProviderSettings(_Table):
    url: Annotated[str, AfterValidator(_plain_url)]
    api: Api = "openai"
    key_variable: Annotated[str, AfterValidator(_variable_name)] | None = None
    name_model: str | None = None
    agent: str | None = None
    models: list[str] = []


class Price(_Table):
    """Dollars for a million tokens."""

    input: _Dollars
    output: _Dollars
    cached_input: _Dollars | None = None


class Settings(_Table):
    turns: Annotated[int, Field(ge=1, le=100)] = 6
    clashes: Literal["ask", "wait"] = "ask"
    handover: Literal["turn", "write"] = "turn"
    unsaved_ask_seconds: _Duration = 30
    outside_silence_seconds: _Duration = 1800
    mode: Mode = "edits"
    agent: str = "claude"
    agents: dict[_Name, AgentSettings] = {}
    providers: dict[_Name, ProviderSettings] = {}
    mcp_servers: McpServerTables = {}
    model: str | None = None
    subagent_model: str | None = None
    backup_model: str | None = None
    resume_after_limit: bool = True
    limit_retry_seconds: _Pauses = [60, 300, 900]
    card_budget: _Dollars = 0
    daily_budget: _Dollars = 0
    unattended_budget: Annotated[float, Field(gt=0, le=1_000_000)] = 5
    unattended_yolo: bool = False
    github: GitHubSettings = GitHubSettings()
    prices: dict[str, Price] = {}
    effort: Effort | None = None
    claude_path: str | None = None
    check: str | None = None
    check_seconds: _Duration = 1800
    scratch_links: list[str] = ["node_modules", ".venv", "venv"]
    push: bool = False
    changelog: bool = False
    worktree: bool = False
    worktree_base: str | None = None
    worktree_setup: str | None = None
    worktree_pool: Annotated[int, Field(ge=0, le=16)] = 1
    trial_checks: bool = True
    services: dict[ServiceName, ServiceSettings] = {}
    rules: RuleTables = {}
    notify: NotifyTables = {}
    skills_off: list[str] = []
    persona: str | None = None
    sandbox: bool = False
    sandbox_network: bool = False
    sandbox_writable: list[Annotated[str, Field(pattern=r"^[^\x00]+$")]] = []
    names: bool = True
    name_model: str | None = None
    warm_spare: bool = True
    agent_idle_seconds: _Duration = 600
    host_idle_seconds: _Duration = 60
    archive_after_days: _Duration = 14
    secrets_environment: _Name = "default"


def read_settings(root: Path) -> Settings:
    """Raises `Misuse`, naming the file and the cause."""
    user, _ = _read(locations.user_settings_file())
    project, digest = _read(root / PROJECT_FILE)
    guarded = _needing_trust(project, user)
    if guarded and not _is_trusted(root, digest):
        project = {name: value for name, value in project.items() if name not in guarded}
    merged = ("agents", "providers", "prices", "mcp_servers", "rules", "notify")
    tables = {name: user.get(name, {}) | project.get(name, {}) for name in merged}
    tables["services"] = user.get("services", {}) | project.get("services", {})
    tables["github"] = user.get("github", {}) | project.get("github", {})
    tables["skills_off"] = user.get("skills_off", []) + project.get("skills_off", [])
    # A project may only switch it off.
    tables["unattended_yolo"] = user.get("unattended_yolo", False) and project.get("unattended_yolo", True)
    for name, table in project.get("agents", {}).items():
        # A `like` describes the command beside it. A provider's keys all belong to its `url`, so never mix.
        own = user.get("agents", {}).get(name, {})
        kept = {key: value for key, value in own.items() if key != "like" or "command" not in table}
        tables["agents"][name] = kept | table
    if len(tables["rules"]) > limits.RULES:
        raise Misuse(f"Your settings and {PROJECT_FILE} have more than {limits.RULES} rules between them.")
    return Settings(**user | project | tables)


def project_trust(root: Path, *, grant: bool | None = None) -> Trust:
    """Whether the project's file is trusted as it is now, after granting or revoking that if asked."""
    user, _ = _read(locations.user_settings_file())
    values, digest = _read(root / PROJECT_FILE)
    if grant is not None:
        with user_store() as store:
            store.write("REPLACE INTO trusted VALUES (?, ?)", os.fsencode(root), digest if grant else "")
    file, trusted, guarded = str(root / PROJECT_FILE), _is_trusted(root, digest), _needing_trust(values, user)
    lines = [line for name in guarded for line in _spelled_out(name, values[name])]
    return Trust(
        file=file,
        trusted=trusted,
        settings=[f"{name} = {values[name]!r}" for name in guarded],
        runs=[Runnable(file=file, kind="setting", text=line, trusted=trusted) for line in lines],
        digest=digest,
    )


def untrusted_settings(root: Path, *names: str) -> list[str]:
    """Those of the named that the project's file sets in vain, each with its value."""
    if not (root / PROJECT_FILE).exists() or (trust := project_trust(root)).trusted:
        return []
    return [setting for setting in trust.settings if setting.partition(" ")[0] in names]


def mcp_servers_by_file(root: Path) -> list[tuple[str, McpServerSettings, Path, bool]]:
    """Each with its name, its file, and whether it counts. Raises `Misuse`."""
    return _tables_by_file(root, "mcp_servers")


def rules_by_file(root: Path) -> list[tuple[str, RuleSettings, Path, bool]]:
    """Each with its name, its file, and whether it counts. Raises `Misuse`."""
    return _tables_by_file(root, "rules")


def notify_by_file(root: Path) -> list[tuple[str, NotifySettings, Path, bool]]:
    """Each with its name, its file, and whether it counts. Raises `Misuse`."""
    return _tables_by_file(root, "notify")


def _tables_by_file(root: Path, setting: str) -> list[tuple[str, Any, Path, bool]]:
    own, shared = locations.user_settings_file(), root / PROJECT_FILE
    (user, _), (project, digest) = _read(own), _read(shared)
    mine, theirs = getattr(Settings(**user), setting), getattr(Settings(**project), setting)
    counts = bool(theirs) and _is_trusted(root, digest)
    listed = [(name, each, own, True) for name, each in mine.items() if not (counts and name in theirs)]
    return listed + [(name, each, shared, counts) for name, each in theirs.items()]


class LiveSettings:
    """Follows the files as they change. While they are bad, running work keeps the last good settings."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._files = (locations.user_settings_file(), root / PROJECT_FILE)
        self._stamp: object = None
        self._is_steady = False
        self._good = Settings()
        # A host that starts beside a bad project file still resumes turns, and under the user's own settings.
        with contextlib.suppress(Misuse):
            self._good = Settings(**_read(self._files[0])[0])

    @property
    def current(self) -> Settings:
        stamp = self._stamp if self._is_steady else [file_stamp(path) for path in self._files]
        if stamp != self._stamp:
            self._stamp = stamp
            try:
                self.checked()
            except Misuse as error:
                _log.warning("%s", error)
        return self._good

    @contextlib.contextmanager
    def steady(self) -> Iterator[Settings]:
        """The files are looked at once for the whole block, which must not await."""
        current, self._is_steady = self.current, True
        try:
            yield current
        finally:
            self._is_steady = False

    def checked(self) -> Settings:
        """For starting new work. Raises `Misuse`."""
        self._good = read_settings(self._root)
        return self._good


def file_stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _read(path: Path) -> tuple[dict[str, Any], str]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.MEBIBYTE + 1)
        if len(content) > limits.MEBIBYTE:
            raise ValueError("it is larger than 1 MiB")
        values = tomllib.loads(content.decode("utf-8-sig"))
        _check_names(values)
        Settings(**values)
    except FileNotFoundError:
        return {}, "absent"
    except (OSError, ValueError, RecursionError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        if isinstance(error, ValidationError) and (place := error.errors()[0]["loc"])[0] == "rules":
            cause += (
                f" (at line {line_of(content.decode('utf-8-sig'), place, error.errors()[0]['msg']) or 1})"
            )
        if isinstance(error, UnicodeDecodeError):
            cause = "it is not saved as UTF-8"
        raise Misuse(f"Bad settings in {path}: {cause}. Correct the file and try again.") from error
    return values, hashlib.sha256(content).hexdigest()


def _check_names(values: dict[str, Any]) -> None:
    known = list(Settings.model_fields)
    for name in values:
        if name not in known:
            close = difflib.get_close_matches(name.lower(), known, n=1)
            hint = f"the nearest is `{close[0]}`" if close else "the settings are " + ", ".join(known)
            raise ValueError(f"there is no setting `{name}` ({hint})")


def _needing_trust(values: dict[str, Any], user: dict[str, Any]) -> list[str]:
    """Those that run a command or loosen a guard."""
    looser_modes = MODES_STRICTEST_FIRST[MODES_STRICTEST_FIRST.index(Settings(**user).mode) + 1 :]
    return [
        name
        for name, value in values.items()
        if name in ("claude_path", "check", "scratch_links", "worktree_setup", "providers", "prices")
        or (name == "agents" and any(each.keys() & _TRUSTED_OF_AN_AGENT for each in value.values()))
        or (name == "services" and value)
        or (name == "mode" and value in looser_modes)
        or (name == "push" and value)
        or (name == "github" and value not in ({}, {"issues": "off"}))
        or (name in ("sandbox_network", "sandbox_writable") and value)
        or (name == "sandbox" and not value and user.get(name))
        or name == "secrets_environment"
        or (name == "unattended_budget" and value > Settings(**user).unattended_budget)
        or (name in ("mcp_servers", "notify", "rules") and value)
        or (name in ("card_budget", "daily_budget") and user.get(name) and not 0 < value <= user[name])
        or (name in ("names", "resume_after_limit") and value and user.get(name) is False)
    ]


def _spelled_out(name: str, value: object) -> list[str]:
    """A table as one line for each of its values."""
    if isinstance(value, dict) and value:
        return [line for key, each in value.items() for line in _spelled_out(f"{name}.{key}", each)]
    return [f"{name} = {value!r}"]


def _is_trusted(root: Path, digest: str) -> bool:
    with user_store() as store:
        return bool(store.value("SELECT digest FROM trusted WHERE root = ?", os.fsencode(root)) == digest)


def user_store() -> contextlib.closing[Store]:
    return contextlib.closing(Store(locations.user_store_file(), schema.USER))
