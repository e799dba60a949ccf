"""The parts of the gate that all agents share."""

import asyncio
from collections.abc import Collection

from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.desk import Desk
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.gate.shell_watch import ShellWatch
from weft_ls.gate.typing_watch import TypingWatch
from weft_ls.workspace.trusted_folders import FolderTrust
from weft_ls.workspace.workspace import Workspace


class Gatehouse:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folders = FolderTrust(workspace)
        self.arbiter = Arbiter(workspace)
        self.notices = self.arbiter.notices
        self.offers = Offers(workspace, self.notices)
        self.typing = TypingWatch(workspace, self.notices, self.offers)
        self.desk = Desk(workspace, self.notices, self.typing)
        self.ripples = Ripples(workspace, self.notices)
        self.shell = ShellWatch(workspace, self.arbiter, self.offers, self.ripples)
        workspace.follower.caught_up_on = self._caught_up_on

    async def run(self) -> None:
        """Their work in the background, until it is cancelled."""
        await asyncio.gather(self.typing.run(), self.ripples.run(), self.shell.run())

    def end_turn(self, holder: str, *, finished: bool) -> None:
        self.arbiter.end_turn(holder, finished=finished)
        self.desk.end_turn(holder)
        self.ripples.end_turn(holder)
        self.shell.lapses.end_turn(holder)
        self.workspace.follower.hurry()

    async def _caught_up_on(self, files: Collection[File]) -> None:
        self.offers.withdraw_needless(files)
        await self.shell.lapses.drop_in(files)
