"""The dev servers' page."""

from collections.abc import Sequence

from weft_ls.board.prose import one_line
from weft_ls.board.wording import fenced
from weft_ls.lsp.pages.page import BROWSE, SHOW_BOARD, SHOW_SERVICES, Page, action_command, command
from weft_ls.protocol.services import ServiceLogs

LOG_LINES = 30


def services_page(logs: Sequence[ServiceLogs], problems: Sequence[str]) -> Page:
    page = Page()
    page.commands = [command("Read the logs again", SHOW_SERVICES), command("Open the board", SHOW_BOARD)]
    page.add("# Dev servers", "", "A server's code actions are on its lines.")
    for problem in problems:
        page.add("", one_line(problem))
    if not (logs or problems):
        page.add("", "None was found. Set one under `[services.NAME]` in `.weft.toml`.")
    for log in logs:
        service = log.service
        code = "" if service.exit_code is None else f" with code {service.exit_code}"
        facts = [service.state + code, service.url, service.card and f"#{service.card}", service.source]
        browse = command(
            f"Open {service.name} in the browser", BROWSE, name=service.name, folder=service.folder
        )
        page.add("")
        page.add(
            f"## {service.name}",
            " · ".join(str(fact) for fact in facts if fact),
            fenced(f"$ {service.command}\n{log.text}".rstrip("\n")),
            commands=[*([browse] if service.url else []), *map(action_command, service.actions)],
        )
    return page
