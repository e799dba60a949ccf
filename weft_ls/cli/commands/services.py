"""Commands about dev servers, and about every process that Weft started."""

import time
from typing import Annotated

from cyclopts import Parameter

from weft_ls.cli.arguments import A_CARD, Json
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import complain, print_json, stream, tell
from weft_ls.cli.views.services import print_processes, print_service, print_services
from weft_ls.protocol import operations
from weft_ls.protocol import services as p
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import CardParams

_Name = Annotated[str | None, Parameter(help="May be left out where only one fits.")]
_Card = Annotated[
    int | None, A_CARD, Parameter(help="Use this card's work tree, and not the one you are in.")
]
_FOLLOW_SECONDS = 0.25
_MOST_LINES = 10_000


def list_(*, card: _Card = None, everywhere: bool = False, json: Json = False) -> None:
    """List the project's dev servers, and which of them run.

    Args:
        everywhere: Also those of every card's worktree.
    """
    found = call_host(p.SERVICES, p.ListServicesParams(card=card, everywhere=everywhere))
    if json:
        print_json(found)
        return
    print_services(found.services)
    for problem in found.problems or ():
        complain(problem)


def start(name: _Name = None, /, *, card: _Card = None, json: Json = False) -> None:
    """Start a dev server, unless it runs already, and print its URL."""
    _report(call_host(p.START_SERVICE, p.StartServiceParams(name=name, card=card)), json)


def stop(name: _Name = None, /, *, card: _Card = None, json: Json = False) -> None:
    """Stop a dev server, and all that it started."""
    _report(call_host(p.STOP_SERVICE, p.ServiceParams(name=name, card=card)), json)


def restart(name: _Name = None, /, *, card: _Card = None, json: Json = False) -> None:
    """Stop a dev server, and start it with its command and secrets as they are now."""
    _report(call_host(p.START_SERVICE, p.StartServiceParams(name=name, card=card, restart=True)), json)


def logs(
    name: _Name = None, /, *, card: _Card = None, lines: int = 200, follow: bool = False, json: Json = False
) -> None:
    """Print what a dev server has printed.

    Args:
        lines: How many of the last lines; by default, 200.
        follow: Go on printing until it ends.
    """
    if follow and json:
        raise Misuse("--json prints one document, so it cannot be used with --follow.")
    with Connection.open() as host:
        read = host.call(p.SERVICE_LOGS, p.ServiceLogsParams(name=name, card=card, lines=lines))
        if json:
            print_json(read)
            return
        stream(read.text)
        if not read.cursor:
            complain(f"{read.service.name} has not been started, so it has no log.")
        while follow and read.service.state in ("starting", "running"):
            time.sleep(_FOLLOW_SECONDS)
            more = p.ServiceLogsParams(
                name=read.service.name, card=card, lines=_MOST_LINES, cursor=read.cursor
            )
            read = host.call(p.SERVICE_LOGS, more)
            stream(read.text)


def open_(name: _Name = None, /, *, card: _Card = None, json: Json = False) -> None:
    """Open a dev server in the browser, starting it if need be."""
    import webbrowser  # Slow to import.

    with Connection.open() as host:
        listed = host.call(p.SERVICES, p.ListServicesParams(card=card)).services
        serving = [each.name for each in listed if each.url]
        name = name or (serving[0] if len(serving) == 1 else None)
        service = host.call(p.START_SERVICE, p.StartServiceParams(name=name, card=card))
    if service.url is None:
        raise Refused(f"{service.name} listens on no port yet. See `weft service logs {service.name}`.")
    _report(service, json)
    if not webbrowser.open(service.url):
        raise Refused(f"No browser could be opened. Open {service.url} yourself, or set BROWSER.")


def ps(*, json: Json = False) -> None:
    """List all that Weft started, by card, with CPU and memory."""
    with Connection.open() as host:
        found = host.call(p.PROCESSES, Empty())
        if json:
            print_json(found)
            return
        titles = {}
        for card in {each.card for each in found.processes if each.card}:
            try:
                titles[card] = host.call(operations.CARD, CardParams(card=card)).title
            except Misuse:
                titles[card] = "(deleted)"
    print_processes(found, titles)


def kill(pid: int, /, *, started: float | None = None, json: Json = False) -> None:
    """End a process that `weft ps` lists, and those that it started.

    Args:
        pid: From `weft ps`.
        started: Its start time, from `weft ps --json`. A later process with that pid is then left alone.
    """
    left = call_host(p.END_PROCESS, p.EndProcessParams(pid=pid, started=started))
    tell(left, json, f"Ended process {pid}.")


def _report(service: p.Service, json: bool) -> None:
    if json:
        print_json(service)
    else:
        print_service(service)


COMMANDS = (ps, kill)
FAMILY = Family("service", "Run dev servers.", (list_, start, stop, restart, logs, open_))
