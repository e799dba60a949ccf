"""What a handler is given, and the registry that ties handlers to the table of operations."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

from weft_ls.adoption import Adopter
from weft_ls.automation.auto_runner import AutoRunner
from weft_ls.automation.github import GitHub
from weft_ls.automation.notices.notifier import Notifier
from weft_ls.automation.timekeeper import Timekeeper
from weft_ls.automation.unattended import Unattended
from weft_ls.automation.webhooks.service import WebhookService
from weft_ls.claims import File
from weft_ls.gate import Gatehouse
from weft_ls.landing import Harbour
from weft_ls.operations.feed import Feed
from weft_ls.operations.views import card_view
from weft_ls.outside import OutsideAgents
from weft_ls.protocol.cards import Card, Holder
from weft_ls.protocol.client_ports import HostControl
from weft_ls.protocol.declaring import Operation, Params, Result
from weft_ls.protocol.errors import Misuse
from weft_ls.review.closing import Closer
from weft_ls.system.zones import zone_of
from weft_ls.threads import Threads
from weft_ls.workspace.spawned import Owner
from weft_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Caller:
    """Known from the connection, never from params."""

    folder: Path
    environment: Mapping[str, str]
    card: int | None = None
    """Set when the caller is that card's agent, or one of its processes."""
    feed: Feed | None = None
    identity: Mapping[str, str] = field(default_factory=dict)
    """The variables of a client's environment that say which agent outside Weft it is."""
    process: Owner | None = None
    """Set for a client that Weft started, or that descends from one."""
    is_editor: bool = False
    visitor: Holder | None = None
    """Set for the client of `weft mcp`."""

    @property
    def zone(self) -> tzinfo:
        return zone_of(self.environment)


@dataclass(frozen=True)
class Call:
    caller: Caller
    workspace: Workspace
    threads: Threads
    gatehouse: Gatehouse
    outside: OutsideAgents
    closer: Closer
    harbour: Harbour
    adopter: Adopter
    auto_runner: AutoRunner
    unattended: Unattended
    timekeeper: Timekeeper
    github: GitHub
    webhooks: WebhookService
    notifier: Notifier
    host: HostControl

    @property
    def tree(self) -> Path:
        """The work tree that the caller is in, or else the main one."""
        trees = self.workspace.trees
        return trees.tree_of(self.caller.folder) or trees.repository.root

    def deliver(self, card: int, *, interrupt: bool = False) -> None:
        """As `Threads.deliver`. A turn that an editor begins may ask whether the project is trusted."""
        if self.caller.is_editor and not self.workspace.cards.get(card).active:
            self.threads.trust.attend(card)
        self.threads.deliver(card, self.caller.environment, interrupt=interrupt)

    def card(self, card: int) -> Card:
        return card_view(self.workspace, self.workspace.cards.get(card), self.caller.zone)

    def file(self, path: str, folder: str | None = None) -> File:
        """A relative path is from `folder`'s work tree, or else from the caller's folder."""
        trees = self.workspace.trees
        start = (trees.tree_of(Path(folder)) if folder else None) or self.caller.folder
        file = None if "\0" in path else trees.locate(start / path)
        if file is None:
            raise Misuse(f"{path[:200]} is not in this repository.")
        return file


Handler = Callable[[Call, Params], Awaitable[Result]]

HANDLERS: dict[str, Handler[Any, Any]] = {}


def handles(
    operation: Operation[Params, Result],
) -> Callable[[Handler[Params, Result]], Handler[Params, Result]]:
    def register(handler: Handler[Params, Result]) -> Handler[Params, Result]:
        HANDLERS[operation.method] = handler
        return handler

    return register
