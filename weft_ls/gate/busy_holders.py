"""Which agents are at work now, and in which files."""

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.claims import File
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.workspace import Workspace


class BusyHolders:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._written: dict[str, set[File]] = {}
        """In each holder's present turn. Live claims do not tell, as an edit of imports claims nothing."""

    def wrote(self, holder: str, file: File) -> None:
        if holder not in (PERSON, UNKNOWN):
            self._written.setdefault(holder, set()).add(file)

    def end_turn(self, holder: str) -> None:
        self._written.pop(holder, None)

    def written_by(self, holder: str) -> set[File]:
        return self._written.get(holder, set())

    def is_busy(self, holder: str) -> bool:
        if card := card_of(holder):
            record = self._workspace.cards.find(card)
            return record is not None and record.state == "working"
        return holder in self._written or bool(self._workspace.live.rules.holdings(holder=holder))

    def any_busy(self) -> bool:
        return bool(self._written or self._workspace.cards.in_state("working"))

    def of(self, file: File) -> set[str]:
        """The busy holders that have written it in this turn or left it uncommitted in an earlier one."""
        holders = {holder for holder, files in self._written.items() if file in files}
        holders |= {holding.holder for holding in self._workspace.live.rules.holdings(file=file)}
        return set(filter(self.is_busy, holders | self._workspace.resting.standing(file).keys()))

    def changed_files(self, tree: str) -> set[File]:
        """Each in which anyone, busy or not, may have uncommitted work."""
        resting = {file for file, claims in self._workspace.resting.files.items() if claims.symbols}
        files = resting.union(
            self._workspace.resting.behind, self._workspace.live.files(), *self._written.values()
        )
        return {file for file in files if file.tree == tree}
