"""What agents and their cards are told about each other's work."""

from collections import defaultdict
from collections.abc import Mapping

from weft_ls.authorship import PERSON
from weft_ls.claims import File, Grant, Wait
from weft_ls.gate.radar import in_other_trees
from weft_ls.symbols.names import meeting
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.workspace import Workspace


class Notices:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._told: dict[str, set[str]] = defaultdict(set)

    def waiting(self, wait: Wait, blocker: str) -> None:
        how = "call Weft's `release` tool" if card_of(blocker) else "run `weft release`"
        self.tell(
            blocker,
            f"{self._who(wait.holder)} is waiting to change {phrases.where(wait.file, wait.symbols)}.",
            advice=f"It waits until your turn ends. If you have finished there, {how}.",
        )

    def granted(self, grant: Grant) -> None:
        wait = grant.wait
        if not (grant.by_answer or grant.by_loop):
            return
        writer, place = self._who(wait.holder), phrases.where(wait.file, wait.symbols)
        for other in grant.by_answer:
            self.tell(
                other,
                f"{writer} goes first and is changing {place}.",
                advice="Your edits to that file now wait until its turn ends. Read it again before the next.",
            )
        for other in grant.by_loop:
            text = (
                f"{writer} and {self._who(other)} would have waited for each other, "
                f"so the edit by {writer} to {place} went ahead."
            )
            for holder in (wait.holder, other):
                self.tell(holder, text, advice="Read that code again before you change it further.")

    def half_done(self, wait: Wait, holder: str) -> None:
        self.tell(
            wait.holder,
            f"{self._who(holder)} did not finish its turn, so its change to "
            f"{phrases.where(wait.file, wait.symbols)} may be half done.",
            advice="Check that code before you rely on it.",
        )

    def wrote(
        self, holder: str, file: File, symbols: frozenset[str], resting: Mapping[str, frozenset[str]]
    ) -> None:
        """`resting` is each author's uncommitted symbols in the file before this write."""
        rules = self._workspace.live.rules
        still_live = rules.rivals(holder, file, symbols)
        for author, theirs in resting.items():
            shared = meeting(symbols, theirs)
            if shared and author != holder and author not in still_live:
                text = (
                    f"The edit by {self._who(holder)} to {phrases.where(file, shared)} builds on "
                    f"uncommitted work by {self._who(author)}."
                )
                self.tell(holder, text, advice="Keep that work, unless your task is to change it.")
                self.tell(author, text, lasting=True)

        for rival, shared in in_other_trees(self._workspace, holder, file, symbols).items():
            text = (
                f"{phrases.sentence(self._workspace.holders.who(holder, rival))} are both changing "
                f"{phrases.where(file, shared)}, in different worktrees. Merging them may conflict."
            )
            self.tell(holder, text, advice="Keep your change there as small as you can.")
            self.tell(rival, text, lasting=True)

    def denial(self, holder: str, file: File, symbols: frozenset[str], rivals: set[str]) -> str:
        """For an agent that cannot wait. A holder's label says what its task is."""
        met = self._workspace.live.rules.rivals(holder, file, symbols)
        place = phrases.where(file, {symbol for rival in rivals for symbol in met.get(rival, ())})
        explicit = self._workspace.live.rules.reservations(file=file)
        if reasons := sorted({one.reason for one in explicit if one.reason and one.holder in rivals}):
            place += f", and has claimed it for: {'; '.join(reasons)}"
        return (
            f"Weft wrote nothing: {self._workspace.holders.who(*rivals)} is working on {place}. Do other "
            f"work first, or ask the person. `weft check {file.path}` says when it is free."
        )

    def forget(self, holder: str) -> None:
        self._told.pop(holder, None)

    def tell(
        self, holder: str, text: str, *, advice: str = "", lasting: bool = False, again: bool = False
    ) -> None:
        """Once a turn unless `again`, to the thread and to its agent; the advice is for the agent alone."""
        told = text in self._told[holder] and not again
        if told or holder == PERSON or not self._workspace.holders.get(holder):
            return
        self._told[holder].add(text)
        with self._workspace.store.transaction(durable=False):
            if card := card_of(holder):
                self._workspace.transcript.add(card, "note", text)
            self._workspace.inbox.put(holder, f"{text} {advice}".strip(), lasting=lasting)

    def _who(self, holder: str) -> str:
        return self._workspace.holders.who(holder)
