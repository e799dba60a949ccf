"""Each card's sandbox: whether it can be had, what it lets through, and commands put inside it."""

import asyncio
import json
import os
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from weft_ls.board.record import CardRecord
from weft_ls.guards.places import SETTINGS_NAMES
from weft_ls.protocol.agent_ports import Confinement
from weft_ls.system import locations, nested_git
from weft_ls.system.address import private_folder
from weft_ls.system.sandbox import Mechanism, Policy, Unavailable, find_mechanism
from weft_ls.system.sandbox.policy import Places, policy_for, real_path
from weft_ls.system.settings import LiveSettings
from weft_ls.system.shelves import PROJECT_FOLDERS
from weft_ls.workspace.cards import Cards
from weft_ls.workspace.trees import Trees
from weft_ls.workspace.worktrees import Worktrees

Environment = Mapping[str, str]

_NOT_A_REPOSITORY = 128
_USED = "used"
_NO_LOGIN = '[ "$1 $2" = "-c -l" ] && shift 2 && set -- -c "$@"'
"""Claude Code cannot save its snapshot of a confined shell, and asks for a login one, which resets PATH."""


class Sandboxes:
    def __init__(
        self, cards: Cards, worktrees: Worktrees, trees: Trees, settings: LiveSettings, state: Path
    ) -> None:
        self._cards = cards
        self._worktrees = worktrees
        self._trees = trees
        self._settings = settings
        self._working: dict[str, Mechanism] = {}
        """By the PATH on which each was found."""
        self._exposed_list = state / "sandboxed-trees.json"
        self._exposed: list[str] = []
        """The trees that a confined command could ever write. The main checkout, which may move, is `.`."""
        if self._exposed_list.exists():
            self._exposed = json.loads(self._exposed_list.read_bytes())
        for name in self._exposed:
            nested_git.expose(trees.repository.root / name, trees.repository.common)

    async def confine(
        self,
        card: int | None,
        command: Sequence[str],
        environment: Environment,
        *,
        network: bool = False,
        tree: Path | None = None,
        installing: bool = False,
    ) -> list[str]:
        """The command line that runs this in the card's sandbox; as it was, if the card has none.

        `network` is for a server that must be reached. `tree` is a checkout to write in place of the card's.
        `installing` lets it reach the network and write the tree's folders of programs.
        """
        if card is None or not self._cards.get(card).sandbox:
            return list(command)
        try:
            mechanism = await self.mechanism(environment)
        except Unavailable as error:
            self.set_unconfined(card, str(error))
            return list(command)
        policy = await self.policy(card, environment, tree, installing=installing)
        policy = Policy(policy.rules, policy.network or network or installing)
        temp = self.temp_folder(self._cards.get(card))
        script = await asyncio.to_thread(mechanism.script, policy, temp, environment)
        return ["/bin/sh", "-c", script, "sh", *command]

    def strictest(self, cards: Iterable[int]) -> int | None:
        """The card whose sandbox is to hold what runs the work of them all."""
        sandboxed = [record for record in map(self._cards.find, cards) if record and record.sandbox]
        return min(sandboxed, key=lambda record: record.network).id if sandboxed else None

    async def open_shell(self, card: int, environment: Environment) -> Confinement:
        """For an agent that is about to start. Raises `Unavailable`."""
        shell = await self.write_shell(card, environment)
        shell.with_name(_USED).unlink(missing_ok=True)
        return Confinement(str(shell), str(self.temp_folder(self._cards.get(card))))

    async def write_shell(self, card: int, environment: Environment) -> Path:
        """A `bash` that confines itself. It lies in Weft's state, out of its own commands' sight."""
        bash = shutil.which("bash", path=environment.get("PATH")) or "/bin/sh"
        mechanism, policy = await self.mechanism(environment), await self.policy(card, environment)
        temp, shell = self.temp_folder(self._cards.get(card)), self._shells / str(card) / "bash"
        lines = [
            "#!/bin/sh",
            f"true >{shlex.quote(str(shell.with_name(_USED)))}",
            f"export SHELL={shlex.quote(bash)}",
            _NO_LOGIN,
            'set -- "$SHELL" "$@"',
            await asyncio.to_thread(mechanism.script, policy, temp, environment),
        ]
        shell.parent.mkdir(parents=True, exist_ok=True)
        # A command that is starting may still be reading the old one.
        draft = shell.with_suffix(".new")
        draft.write_bytes(os.fsencode("\n".join(lines)))
        draft.chmod(0o700)
        return draft.replace(shell)

    def shell_was_used(self, card: int) -> bool:
        return (self._shells / str(card) / _USED).exists()

    def remove_redirection(self) -> Path | None:
        """Git never puts a `commondir` in the common directory, and no mount can keep one out."""
        common = self._trees.repository.common
        if common is None or not os.path.lexists(file := common / "commondir"):
            return None
        shutil.rmtree(file, ignore_errors=True)
        file.unlink(missing_ok=True)
        return file

    async def mechanism(self, environment: Environment) -> Mechanism:
        """Raises `Unavailable`."""
        # A card could put a program of that name into a folder of the project.
        entries = [each for each in _search_path(environment) if not self._trees.tree_of(real_path(each))]
        search_path = os.pathsep.join(map(str, entries))
        if search_path not in self._working:
            self._working[search_path] = await asyncio.to_thread(find_mechanism, search_path)
        return self._working[search_path]

    async def policy(
        self,
        card: int,
        environment: Environment,
        tree: Path | None = None,
        *,
        installing: bool = False,
    ) -> Policy:
        repository, home = self._trees.repository, real_path(environment.get("HOME") or Path.home())
        record = self._cards.get(card)
        own = self.tree_of(record)
        self._expose(own)
        nested_git.expose(self.temp_folder(record), None)
        tree = real_path(tree) if tree else own
        named = [_expanded(entry, home, tree) for entry in self._settings.current.sandbox_writable]
        programs = [] if installing else [each for each in _search_path(environment) if each not in named]
        runtime = Path(environment.get("XDG_RUNTIME_DIR") or "/run")
        keyrings = Path(environment.get("XDG_DATA_HOME") or home / ".local/share", "keyrings")
        hidden = [*locations.own_folders(), private_folder(), Path("/run"), runtime, keyrings]
        places = Places(
            tree=tree,
            temp=self.temp_folder(record),
            common=repository.common,
            writable=_beyond_reach(named, [tree, own, repository.root]),
            guarded=[
                *programs,
                *(repository.root / name for name in PROJECT_FOLDERS),
                *_in_folders_up_to(Path(record.folder), own),
            ],
            hooks=await self._hooks(own),
            hidden=[real_path(each) for each in hidden],
            needed=[repository.root, own, *_search_path(environment)],
        )
        return await asyncio.to_thread(policy_for, places, network=record.network)

    def tree_of(self, record: CardRecord) -> Path:
        worktree, folder = self._worktrees.of(record.id), Path(record.folder)
        if worktree and worktree.exists:
            return real_path(worktree.folder)
        return self._trees.tree_of(folder) or self._trees.repository.root

    def temp_folder(self, record: CardRecord) -> Path:
        """Not a worktree's TMPDIR, where its agent keeps files that no command may change."""
        folder = _temp_folder(record)
        folder.mkdir(mode=0o700, exist_ok=True)
        return real_path(folder)

    def set_unconfined(self, card: int, reason: str | None) -> None:
        if self._cards.get(card).unconfined != reason:
            with self._cards.changing(card) as record:
                record.unconfined = reason

    async def discard(self, record: CardRecord) -> None:
        for folder in (_temp_folder(record), self._shells / str(record.id)):
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    def _expose(self, tree: Path) -> None:
        """For good: what a command left there outlasts its card."""
        repository = self._trees.repository
        name = "." if tree == repository.root else str(tree)
        if name not in self._exposed:
            names = [name, *(each for each in self._exposed if (repository.root / each).exists())]
            draft = self._exposed_list.with_suffix(".new")
            draft.write_text(json.dumps(names))
            draft.replace(self._exposed_list)
            self._exposed = names
        nested_git.expose(tree, repository.common)

    @cached_property
    def _shells(self) -> Path:
        return locations.state_folder(self._trees.repository) / "sandboxes"

    async def _hooks(self, tree: Path) -> list[Path]:
        """`core.hooksPath` may name a folder of the tree."""
        checkout = self._trees.checkout_around(tree)
        if checkout is None:
            return []
        named = await checkout.run("rev-parse", "--git-path", "hooks", allow=_NOT_A_REPOSITORY)
        return [checkout.folder / os.fsdecode(named).removesuffix("\n")] if named else []


def _temp_folder(record: CardRecord) -> Path:
    return private_folder() / f"card-{record.uid[:13]}"


def _search_path(environment: Environment) -> list[Path]:
    entries = map(Path, environment.get("PATH", os.defpath).split(os.pathsep))
    return [entry for entry in entries if entry.is_absolute()]


def _expanded(entry: str, home: Path, tree: Path) -> Path:
    return Path(os.path.normpath(home / entry[2:] if entry == "~" or entry[:2] == "~/" else tree / entry))


def _beyond_reach(named: list[Path], trees: list[Path]) -> list[Path]:
    """A command could swap one that lies in a writable folder for a link to anywhere."""
    return [
        real_path(path)
        for path in named
        if real_path(path) == path or not any(folder in path.parents for folder in (*trees, *named))
    ]


def _in_folders_up_to(folder: Path, tree: Path) -> list[Path]:
    """An agent reads its settings from where it stands too."""
    between = [each for each in (folder, *folder.parents) if tree in each.parents]
    return [each / name for each in between for name in SETTINGS_NAMES]
