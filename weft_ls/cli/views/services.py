"""Dev servers and processes, as rows."""

import itertools
from collections.abc import Mapping, Sequence

from rich.cells import cell_len, set_cell_size

from weft_ls.board.prose import one_line
from weft_ls.cli.output import console, say, styled
from weft_ls.protocol import limits
from weft_ls.protocol.services import Process, Processes, Service

_STYLES = {"running": "green", "starting": "yellow", "exited": "red", "stopped": "dim"}


def print_service(service: Service) -> None:
    at = f" at {service.url}" if service.url else ""
    say(
        (service.name, "bold"),
        f" {'has' if service.state == 'exited' else 'is'} ",
        _state(service),
        at,
        wrap=False,
    )
    if service.state == "starting":
        say((f"It listens on no port yet. See `weft service logs {service.name}`.", "dim"))


def print_services(services: Sequence[Service]) -> None:
    if not services:
        say("No dev server was found. Set one under `[services.NAME]` in .weft.toml.")
    rows = [
        [(each.name, "bold"), (f"#{each.card}" if each.card else "", ""), _state(each), (each.url or "", "")]
        for each in services
    ]
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    for service, row in zip(services, rows, strict=True):
        cells = [
            (set_cell_size(text, width + 2), style)
            for (text, style), width in zip(row, widths, strict=True)
            if width
        ]
        say(*cells, one_line(service.command), (f"  ({service.source})", "dim"), wrap=False)


def print_processes(found: Processes, titles: Mapping[int, str]) -> None:
    if not found.processes:
        say("Nothing that Weft started is running.")
        return
    urls = {service.pid: service.url for service in found.services}
    depths: dict[int | None, int] = {None: -1}
    say((f"{'PID':>9} {'CPU':>5} {'MEMORY':>8}  COMMAND", "dim"), wrap=False)
    for card, group in itertools.groupby(found.processes, lambda each: each.card):
        own = list(group)
        heading = f"#{card} {one_line(titles[card])}" if card else "No card"
        say((heading, "bold"), ("  " + " · ".join(_load(own)), "dim"))
        for process in own:
            depths[process.pid] = depths[process.parent] + 1
            cpu, memory = _load([process])
            role = " ".join(filter(None, [process.kind, process.service, urls.get(process.pid)]))
            lead = "  " * depths[process.pid] or (f"{role}  ", "cyan")
            line = styled(f"{process.pid:9} {cpu:>5} {memory:>8}  ", lead, process.command)
            if console().is_terminal:
                line.truncate(console().width, overflow="ellipsis")
            say(line, wrap=False)


def _state(service: Service) -> tuple[str, str]:
    code = "" if service.exit_code is None else f" ({service.exit_code})"
    return service.state + code, _STYLES.get(service.state, "")


def _load(processes: Sequence[Process]) -> tuple[str, str]:
    memory = sum(each.memory for each in processes) / limits.MEBIBYTE
    return f"{sum(each.cpu for each in processes):.0f}%", f"{memory:.0f} MiB"
