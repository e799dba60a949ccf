"""The clash of a git command that would discard or commit others' work, which only the person can settle."""

from collections import defaultdict

from weft_ls.authorship import UNKNOWN, unified_diff
from weft_ls.board.actions import OTHERS_FIRST, THIS_FIRST
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.command_stakes import Stakes, arguments_for, stakes_of, whose
from weft_ls.gate.command_writes import quoted
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.staleness import shortened_diff
from weft_ls.protocol.agent_ports import Request
from weft_ls.shell import GitReach
from weft_ls.system.git import WorkTree
from weft_ls.system.snapshots import keep_commit, take_snapshot
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.dirt import is_nameable
from weft_ls.workspace.disk import is_secret, read_disk
from weft_ls.workspace.holds import Hold

_FILES_SHOWN = 10
_CHOICES = (
    THIS_FIRST.model_copy(
        update={"description": "Weft keeps a snapshot of that work, and the command runs."}
    ),
    OTHERS_FIRST.model_copy(update={"description": "The command is refused, and the agent is told why."}),
)
_INSTEAD = {
    "commit": "git add -- {0} && git commit -m MESSAGE -- {0}",
    "stash": "git stash push --include-untracked -- {0}",
    "discard": "git restore -- {0}",
}


class GitClash:
    def __init__(
        self, gatehouse: Gatehouse, actor: Actor, command: str, reaches: list[GitReach], stakes: Stakes
    ) -> None:
        self._gatehouse = gatehouse
        self._workspace = gatehouse.workspace
        self._actor = actor
        self._command = command
        self._reaches = reaches
        self._stakes = stakes
        self._others = stakes.others(actor.key)
        verbs = {reach.verb for reach in reaches}
        self._verb = next((verb for verb in _INSTEAD if verbs == {verb}), "discard")

    @property
    def at_stake(self) -> set[tuple[File | str, str]]:
        """Each file or stash entry with each of its owners. It is no clash if there are none."""
        in_files = {(file, owner) for file, owners in self._others.items() for owner in owners}
        return {*in_files, *((entry, UNKNOWN) for entry in self._stakes.stashes)}

    async def ask(self) -> str | None:
        """A refusal, or None where the person lets the command through."""
        owners = frozenset(owner for _, owner in self.at_stake)
        harm = f"{self._verb} {self._work()}"
        text = f"This card wants to run {quoted(self._command)}, which would {harm}."
        if secrets := [file.path for file in self._others if is_secret(file.path)]:
            text += f" No snapshot keeps {phrases.listed(secrets)}, which may hold secrets."
        hold = Hold(self._actor.key, "claim", f"Wants to {harm}", on=owners)
        request = Request("clash", f"{text} Who goes first?", _CHOICES, detail=self._command)
        if await self._gatehouse.desk.ask_to_go_first(self._actor, hold, request, await self._diff()):
            return None
        return (
            f"Weft did not run this: it would {harm}, which only the person can allow. {await self._advice()}"
        )

    async def keep_snapshot(self) -> None:
        by_checkout: dict[WorkTree, list[str]] = defaultdict(list)
        for file in self._stakes.owners:
            found = self._workspace.trees.checkout(file)
            is_submodule = file.location.is_dir() and not file.location.is_symlink()
            if found and not (is_secret(file.path) or is_submodule):
                by_checkout[found[0]].append(found[1])
        who, command = self._workspace.holders.who(self._actor.key), quoted(self._command)
        ways = []
        for checkout, paths in by_checkout.items():
            name = await take_snapshot(checkout, paths, f"Before {command} of {who}")
            ways.append(f"`git restore --source={name} -- FILE` in {checkout.folder} brings a file back")
        for entry, checkout in self._stakes.stashes.items():
            ways.append(f"`git stash apply {await keep_commit(checkout, entry)}` brings the stash back")
        text = f"The person let {who} run {command}, to {self._verb} {self._work()}."
        if ways:
            text += f" A snapshot is kept: {'; '.join(ways)}."
        for holder in {self._actor.key, *(owner for _, owner in self.at_stake)}:
            advice = "" if holder == self._actor.key else "Read your files again before you go on."
            self._gatehouse.notices.tell(
                holder, text, advice=advice, lasting=bool(advice and card_of(holder))
            )

    def _work(self) -> str:
        parts = [whose(self._workspace, self._others)] if self._others else []
        return " and ".join(parts + ["stashed work by someone else"] * bool(self._stakes.stashes))

    async def _advice(self) -> str:
        if self._verb == "commit" and card_of(self._actor.key):
            return "Leave that work as it is. Weft's `commit` tool commits exactly your own lines."
        # What the command reaches may hold none of the agent's own files.
        everything = GitReach(
            "commit", self._reaches[0].folder, frozenset({"staged", "unstaged", "untracked"})
        )
        stakes, holder = (
            await stakes_of(self._workspace, [everything], self._actor.turn().folder),
            self._actor.key,
        )
        advice = "Leave that work as it is."
        if own := stakes.only_by(holder):
            advice += f" Name only your own files: {_INSTEAD[self._verb].format(arguments_for(own))}"
        if shared := [file.path for file in stakes.others(holder) if holder in stakes.owners[file]]:
            means = "use `weft commit -m MESSAGE`" if self._verb == "commit" else "take yours back with edits"
            advice += f"\nIn {phrases.listed(shared)} your work is mixed with theirs, so {means}."
        return advice

    async def _diff(self) -> str | None:
        diffs = []
        for file in sorted(self._others)[:_FILES_SHOWN]:
            checkout = self._workspace.trees.checkout(file)
            if (
                checkout
                and is_nameable(file.path)
                and not (is_secret(file.path) or file.location.is_symlink())
            ):
                committed = await checkout[0].committed(checkout[1])
                diffs.append(unified_diff(file.path, committed, read_disk(file.location)))
        return shortened_diff("".join(diffs)) or None
