"""Finds what commands really wrote."""

from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.workspace.workspace import Workspace


class ShellWatch:
    def __init__(self, workspace: Workspace, arbiter: Arbiter, offers: Offers, ripples: Ripples) -> None:
        self._workspace = workspace

    async def run(self) -> None:
        """Its work in the background, until it is cancelled."""
