"""The gate's first step for a card: it asks before a call reaches beyond the card's own folder."""

import asyncio
import contextlib
import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.board.record import CardRecord
from weft_ls.claims import File
from weft_ls.gate import guard_processes
from weft_ls.gate.command_reading import RealDisk
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.guard_zones import (
    Environment,
    home_of,
    randomly_named,
    real,
    surroundings,
    temp_folders,
    work_zones,
)
from weft_ls.gate.staleness import Judged, shown_diff
from weft_ls.guards import wording
from weft_ls.guards.commands import Mention, mentions_of
from weft_ls.guards.places import Concern, Reach, Zone, concern_of, folder_to_trust, is_granted, is_within
from weft_ls.guards.signals import Aim, aim_of
from weft_ls.protocol.agent_ports import Answer, Request
from weft_ls.protocol.intents import CommandIntent, Inapplicable, PathIntent, Verdict, WriteIntent
from weft_ls.shell import effects_of
from weft_ls.system.address import work_tree
from weft_ls.workspace.disk import read_disk

Intent = WriteIntent | CommandIntent | PathIntent

_FEW = 20
_MAKES_TEMP = re.compile(r"mk[ds]?temp|tempfile")


@dataclass
class Passed:
    """A call that the guard has let through, or is asking about."""

    intent: Intent
    allowed: set[Reach] = field(default_factory=set)
    """By the person, for this call."""
    mentions: Sequence[Mention] = ()
    shown: bool = False
    """The person saw all of this intent, and said yes."""
    leaves: bool = False
    """It reaches something that is not an ordinary file of the card's tree."""
    temporaries: set[str] | None = None
    """Those that were there as a command began."""


class Guard:
    def __init__(self, gatehouse: Gatehouse, card: int) -> None:
        self._environment: Environment = {}
        self._surroundings: list[Zone] = []
        self._temps: set[str] = set()
        self._workspace = gatehouse.workspace
        self._folders = gatehouse.folders
        self._card = card
        self._calls: dict[str, Passed] = {}
        self._scratch: set[str] = set()
        """What the card has made at the top of a shared temp folder."""

    def enter(self, environment: Environment) -> None:
        """The card's agent starts in it."""
        self._environment = environment
        self._surroundings = surroundings(self._workspace, environment)
        self._temps = temp_folders(environment)

    async def check(self, intent: Intent) -> Verdict:
        passed = self._calls.setdefault(intent.call, Passed(intent))
        if passed.intent != intent:
            is_next_step = isinstance(passed.intent, PathIntent)
            passed = self._calls[intent.call] = Passed(intent, passed.allowed if is_next_step else set())
        refusal: str | None = "unjudged"
        try:
            refusal = await self._judge(passed)
            if refusal is None and isinstance(intent, CommandIntent) and _MAKES_TEMP.search(intent.command):
                passed.temporaries = await asyncio.to_thread(randomly_named, self._temps)
        finally:
            if refusal is not None:
                self.forget(intent.call)
        return Verdict(refusal)

    async def check_again(self, call: str) -> Verdict:
        """After a prompt, during which a link may have changed."""
        return await self.check(self._calls[call].intent) if call in self._calls else Verdict()

    def passed(self, call: str) -> list[Passed]:
        """One for each file, where the call writes several."""
        return [each for key, each in self._calls.items() if call in (key, key.rpartition("#")[0])]

    def zones(self) -> list[Zone]:
        record = self._workspace.cards.get(self._card)
        return self._zones_of(record, self._workspace.sandboxes.tree_of(record))

    def forget(self, call: str) -> None:
        passed = self._calls.pop(call, None)
        if passed and passed.temporaries is not None:
            self._scratch |= randomly_named(self._temps) - passed.temporaries

    def forget_all(self) -> None:
        self._calls.clear()

    def _zones_of(self, record: CardRecord, own: Path) -> list[Zone]:
        return [*self._surroundings, *work_zones(self._workspace, record, own)]

    async def _judge(self, passed: Passed) -> str | None:
        intent = passed.intent
        # Looked at again after each answer, since a link may lead elsewhere by then.
        while True:
            if isinstance(intent, CommandIntent):
                mentions = await asyncio.to_thread(self._read_command, intent)
                if isinstance(mentions, str):
                    return mentions
            elif isinstance(intent, WriteIntent):
                mentions = [Mention(intent.path, "write")]
            else:
                mentions = [Mention(path, intent.access, intent.deep) for path in intent.paths]
            passed.mentions = mentions
            concerns = await self._concerns(passed)
            if not concerns:
                return None
            if refusal := await self._ask(concerns, passed):
                return refusal

    def _read_command(self, intent: CommandIntent) -> list[Mention] | str:
        """What it names, or a refusal."""
        environment, disk = self._environment, RealDisk()
        disk.home = home_of(environment)
        variables = {name: value for name, value in environment.items() if value.startswith("/")}
        # A shell's parent is its agent or the host, and neither is a command's to end.
        effects = effects_of(intent.command, intent.folder, disk, variables | {"PPID": str(os.getpid())})
        aim, spawned = aim_of(effects.runs), self._workspace.spawned
        refusal = aim != Aim() and guard_processes.refusal_of(aim, self._card, spawned, intent.folder)
        return refusal or mentions_of(effects, disk)

    async def _concerns(self, passed: Passed) -> list[Concern]:
        record = self._workspace.cards.peek(self._card)
        own = self._workspace.sandboxes.tree_of(record)
        zones = self._zones_of(record, own)
        sort_out = functools.partial(self._guarded, passed, zones, str(own))
        # A glob may name thousands.
        guarded = await asyncio.to_thread(sort_out) if len(passed.mentions) > _FEW else sort_out()
        if record.sandbox and not record.unconfined and isinstance(passed.intent, CommandIntent):
            # The sandbox decides these, and a yes would change nothing.
            guarded = [each for each in guarded if each.reach.access == "read" and each.why != "weft"]
        grants = self._folders.grants(self._card) if guarded else []
        return [
            each
            for each in guarded
            if each.reach not in passed.allowed and not is_granted(each, zones, grants)
        ]

    def _guarded(self, passed: Passed, zones: list[Zone], own: str) -> list[Concern]:
        reaches = list(dict.fromkeys(map(_reach, passed.mentions)))
        for reach in reaches:
            self._note_scratch(reach)
        zones = [*(Zone(path, "free") for path in list(self._scratch)), *zones]
        reaches = [reach for reach in reaches if reach.deep or reach.path not in self._temps]
        guarded = [found for reach in reaches if (found := concern_of(reach, zones))]
        passed.leaves = bool(guarded) or not all(is_within(reach.path, own) for reach in reaches)
        return guarded

    def _note_scratch(self, reach: Reach) -> None:
        for temp in self._temps:
            if reach.access == "write" and reach.path != temp and is_within(reach.path, temp):
                top = Path(temp, Path(reach.path).relative_to(temp).parts[0])
                if not os.path.lexists(top):
                    self._scratch.add(str(top))

    async def _ask(self, concerns: list[Concern], passed: Passed) -> str | None:
        intent, home = passed.intent, home_of(self._environment)
        lasting = wording.lasting(
            [(folder_to_trust(each, _nearest(each.reach.path), home), each.reach.access) for each in concerns]
        )
        detail = intent.command if isinstance(intent, CommandIntent) else None
        detail = intent.detail if isinstance(intent, PathIntent) else detail
        request = Request("permission", wording.question(concerns), wording.choices(lasting), detail=detail)
        answer = await self._ask_until_trusted(request, passed)
        if answer is None:
            return None
        if answer.choice not in ("allow", "allow-card", "allow-project"):
            return wording.denial(concerns, answer.reason, self._twin(concerns))
        passed.allowed |= {each.reach for each in concerns}
        passed.shown = True
        for path, access in lasting if answer.choice != "allow" else ():
            self._folders.add(path, access, self._card if answer.choice == "allow-card" else None)
        return None

    async def _ask_until_trusted(self, request: Request, passed: Passed) -> Answer | None:
        """None once a folder was trusted meanwhile, which may have settled it."""
        intent, widened = passed.intent, self._folders.widened
        diff = await asyncio.to_thread(_diff_of, intent) if isinstance(intent, WriteIntent) else None
        asking = asyncio.ensure_future(self._workspace.prompts.ask(self._card, request, diff))
        try:
            while True:
                waking = asyncio.ensure_future(widened.wait())
                try:
                    await asyncio.wait([asking, waking], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    waking.cancel()
                if asking.done():
                    return asking.result()
                widened = self._folders.widened
                if not await self._concerns(passed):
                    return asking.result() if asking.done() else None
        finally:
            asking.cancel()

    def _twin(self, concerns: list[Concern]) -> str | None:
        """The card's own copy of a file that it wanted in another work tree."""
        own = self._workspace.worktrees.present.get(self._card)
        files = (self._workspace.trees.locate(each.reach.path) for each in concerns if each.why == "tree")
        file = next(filter(None, files), None)
        return str(File(own, file.path).location) if own and file else None


def _reach(mention: Mention) -> Reach:
    path = Path(mention.path)
    # These are links to whatever the host itself has open.
    if is_within(os.path.normpath(path), "/dev/fd") or str(path) in (
        "/dev/stdin",
        "/dev/stdout",
        "/dev/stderr",
    ):
        return Reach(os.path.normpath(path), mention.access)
    keeps_link = not mention.follows and path.name not in ("", "..")
    found = str(Path(real(path.parent), path.name)) if keeps_link else real(path)
    return Reach(found, mention.access, mention.deep and os.path.isdir(found))  # noqa: PTH112 - never raises


def _nearest(path: str) -> str:
    """The project that it belongs to, or else its folder."""
    folder = Path(path) if os.path.isdir(path) else Path(path).parent  # noqa: PTH112 - it never raises
    return str(work_tree(folder) or folder)


def _diff_of(intent: WriteIntent) -> str | None:
    path = Path(real(intent.path))
    with contextlib.suppress(OSError, Inapplicable):
        before = read_disk(path)
        return shown_diff(
            File(str(path.parent), path.name), Judged(before, intent.rewrite(before), frozenset())
        )
    return None
