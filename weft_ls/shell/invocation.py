"""One program's run within a command, and how what it does is noted."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from weft_ls.shell.effects import Disk, Effects, GitReach, Manner, Target
from weft_ls.shell.words import UNKNOWN

# Each costs a run of git.
_MOST_GIT_SETTINGS = 20


@dataclass
class Findings:
    """What the programs of one command share."""

    disk: Disk
    folder: str
    """Where the command begins."""
    effects: Effects = field(default_factory=Effects)
    made_folders: set[str] = field(default_factory=set)
    made_texts: dict[str, str] = field(default_factory=dict)
    added: list[GitReach] = field(default_factory=list)
    """What `git add` has staged so far."""
    unstaged_all: bool = False
    git_settings: dict[tuple[str, str], str | None] = field(default_factory=dict)
    """Those looked up so far, by name and folder."""


@dataclass(frozen=True)
class Invocation:
    findings: Findings
    words: tuple[str, ...]
    folder: str
    """It holds `UNKNOWN` after a `cd` to who knows where."""
    stdin: str | None = None
    launcher: tuple[str, ...] = ()
    """The words that came before the program, such as `uv run`."""
    fed_by_test: bool = False
    git_options: Mapping[str, str] = field(default_factory=dict)
    """Settings that were given with `git -c`."""

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    @property
    def effects(self) -> Effects:
        return self.findings.effects

    def resolve(self, word: str) -> str:
        # `..` stays, since only the disk knows where it leads from a link.
        path = posixpath.join(UNKNOWN if word.startswith(UNKNOWN) else self.folder, word)
        return path if ".." in path.split("/") else posixpath.normpath(path)

    def is_folder(self, word: str) -> bool:
        path = self.resolve(word)
        return UNKNOWN not in path and (
            path in self.findings.made_folders or self.findings.disk.is_folder(path)
        )

    def text(self, word: str) -> str | None:
        path = self.resolve(word)
        return (
            None if UNKNOWN in path else self.findings.made_texts.get(path) or self.findings.disk.text(path)
        )

    def git_setting(self, name: str) -> str | None:
        """`name` is in lower case."""
        if name in self.git_options:
            return self.git_options[name]
        known, folder = (
            self.findings.git_settings,
            self.findings.folder if UNKNOWN in self.folder else self.folder,
        )
        if (name, folder) not in known and len(known) < _MOST_GIT_SETTINGS:
            known[name, folder] = self.findings.disk.git_setting(name, folder)
        return known.get((name, folder))

    def git_top(self) -> str:
        folder = posixpath.normpath(self.folder)
        while UNKNOWN not in folder and folder.strip("/") and not self.findings.disk.exists(f"{folder}/.git"):
            folder = posixpath.dirname(folder)
        return folder

    def writes(
        self, words: Iterable[str], manner: Manner, *, named: str = "*", source: str | None = None
    ) -> None:
        for word in filter(None, words):
            path = self.resolve(word)
            if UNKNOWN in path:
                self.may_write()
            elif not path.startswith("/dev/") or path.startswith("/dev/shm/"):
                self.effects.targets.append(Target(path, manner, named, source))

    def may_write(self, *, is_check: bool = False) -> None:
        self.effects.opaque = True
        self.effects.only_checks &= is_check
        if UNKNOWN not in self.folder:
            self.effects.folders.add(self.folder)
