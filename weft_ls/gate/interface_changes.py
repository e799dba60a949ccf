"""The changed signatures and removed names that others may still trip over. They outlast the host."""

from collections.abc import Callable, Collection

from pydantic import TypeAdapter, ValidationError

from weft_ls.claims import File
from weft_ls.references.changes import Change, changes_between, followed_by, still_standing
from weft_ls.references.dialects import dialect_of
from weft_ls.references.model import Definitions
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

_FACT = "interface-changes"
_STORED = TypeAdapter(list[tuple[File, list[Change]]])


def move_interface_changes(store: Store, moved: Callable[[str], str]) -> None:
    """Rename the trees in the stored state, before it is loaded."""
    changes = [(File(moved(file.tree), file.path), own) for file, own in _stored(store).items()]
    store.set_fact(_FACT, _STORED.dump_json(changes))


class InterfaceChanges:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._changes = _stored(workspace.store)
        self._shelved: dict[File, list[Change]] = {}
        self._doubted: set[File] = set()

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubted)

    def files(self) -> list[File]:
        return list(self._changes)

    def of(self, file: File) -> list[Change]:
        return self._changes.get(file, [])

    def around(self, file: File) -> list[Change]:
        """Those that code in this file could use."""
        dialect = dialect_of(file.path)
        return [
            change
            for source, changes in self._changes.items()
            if source.tree == file.tree and dialect_of(source.path) is dialect
            for change in changes
        ]

    def follows(self, file: File) -> bool:
        return file in self._changes or file in self._shelved

    def enter(self, holder: str, file: File, before: Definitions | None, after: Definitions) -> list[Change]:
        """Returns what this write changed."""
        fresh = changes_between(holder, file.path, before or {}, after)
        self._keep(file, followed_by(self.of(file), fresh, after))
        self._shelved.pop(file, None)
        return fresh

    def find(self, file: File, now: Definitions) -> None:
        """Nobody is known to have written this: git took changes away, or brought a stash back."""
        known = {change.name: change for change in (*self._shelved.pop(file, ()), *self.of(file))}
        standing = still_standing(known.values(), now)
        self._keep(file, standing)
        if gone := known.keys() - {change.name for change in standing}:
            self._shelved[file] = [known[name] for name in gone]

    def doubt(self, *files: File) -> None:
        """Something has happened after which these files' changes may no longer matter."""
        self._doubted.update(file for file in files if file in self._changes)

    async def expire_next(self, kept: Collection[tuple[File, str]]) -> None:
        """A change that is committed or abandoned is forgotten, unless a use of it is still marked."""
        file, workspace = self._doubted.pop(), self._workspace
        await workspace.resting.refresh(file)
        holders = {holding.holder for holding in workspace.live.rules.holdings(file=file)}
        holders.update(workspace.resting.standing(file))
        self._keep(
            file, [each for each in self.of(file) if each.holder in holders or (file, each.name) in kept]
        )

    def _keep(self, file: File, changes: list[Change]) -> None:
        if changes == self.of(file):
            return
        self._changes[file] = changes
        if not changes:
            del self._changes[file]
        with self._workspace.store.transaction(durable=False):
            self._workspace.store.set_fact(_FACT, _STORED.dump_json(list(self._changes.items())))


def _stored(store: Store) -> dict[File, list[Change]]:
    try:
        return dict(_STORED.validate_json(store.fact(_FACT) or "[]"))
    except ValidationError:
        # Another version of Weft stored them, and they are only advice.
        return {}
