"""Commands about the MCP servers that every agent is given."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import call_host, current_folder
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say
from weft_ls.cli.person import require_person
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.mcp_servers import MCP_SERVERS, McpServer
from weft_ls.system.address import PROJECT_FILE, find_repository
from weft_ls.system.locations import user_settings_file

_Pairs = Annotated[tuple[str, ...], Parameter(n_tokens=1, metavar="NAME=VALUE")]


def list_(*, json: Json = False) -> None:
    """List the MCP servers that every agent is given, and what keeps any from starting."""
    listed = call_host(MCP_SERVERS, Empty())
    if json:
        print_json(listed)
        return
    for server in listed.servers:
        _print(server)
    if not listed.servers:
        say("No MCP server is set. `weft tools add playwright` gives agents a browser.")


def add(
    name: str,
    /,
    *command: str,
    url: str | None = None,
    env: _Pairs = (),
    header: _Pairs = (),
    project: bool = False,
    json: Json = False,
) -> None:
    """Give every agent an MCP server: `playwright`, or a name with `--url` or with `-- COMMAND`.

    Args:
        name: Small letters, digits and hyphens.
        command: Its program and arguments, after `--`. For `playwright`, its options alone will do.
        url: Of a server that is reached over HTTP.
        env: A variable for its command. '${NAME}' in the value stands for a secret of the vault.
        header: A header for its URL, such as 'Authorization=Bearer ${TOKEN}'.
        project: Put it in .weft.toml, and not in your own settings.
    """
    from weft_ls.cli.installing.mcp_servers import add_server
    from weft_ls.system.mcp_settings import PLAYWRIGHT

    require_person("add an MCP server")
    given: dict[str, Any] = {
        "args" if name == PLAYWRIGHT and command and command[0].startswith("-") else "command": list(command),
        "url": url,
        "env": _table("--env", env),
        "headers": _table("--header", header),
    }
    file = _file(project)
    server = add_server(file, name, {key: value for key, value in given.items() if value})
    if json:
        print_json({"name": name, "file": str(file), "secrets": sorted(server.secrets)})
        return
    say(f"Added {name} to {file}. Each card has it from its next turn.", wrap=False)
    for secret in sorted(server.secrets):
        grant = shlex.join(["weft", "secret", "grant", secret, f"mcp:{name}"])
        say(f"It needs a secret: `weft secret set {secret}`, then `{grant}`.", wrap=False)
    _remind(project)


def rm(name: str, /, *, project: bool = False, json: Json = False) -> None:
    """Take an MCP server out of the settings.

    Args:
        name: As `weft tools` lists it.
        project: From .weft.toml, and not from your own settings.
    """
    from weft_ls.cli.installing.mcp_servers import remove_server

    require_person("remove an MCP server")
    file = _file(project)
    remove_server(file, name)
    if json:
        print_json({"name": name, "file": str(file)})
        return
    say(f"Removed {name} from {file}.", wrap=False)
    _remind(project)


FAMILY = Family(
    "tools", "List, add or remove the MCP servers that every agent is given.", (list_, add, rm), default=list_
)


def _print(server: McpServer) -> None:
    style, state = ("bold", "") if server.enabled else ("dim", "  (off)")
    say((server.name, style), f"  {one_line(server.url or server.command or '')}", (state, "dim"), wrap=False)
    secrets = f" · secrets: {', '.join(server.secrets)}" if server.secrets else ""
    say((f"{server.file}{secrets}", "dim"), indent=2, wrap=False)
    if server.problem:
        say((server.problem, "yellow"), indent=2)


def _table(option: str, pairs: tuple[str, ...]) -> dict[str, str]:
    split = [pair.partition("=") for pair in pairs]
    if not all(sign for _, sign, _ in split):
        raise Misuse(f"{option} takes NAME=VALUE.")
    return {name.strip(): value for name, _, value in split}


def _file(project: bool) -> Path:
    return find_repository(current_folder()).root / PROJECT_FILE if project else user_settings_file()


def _remind(project: bool) -> None:
    if project:
        say(f"{PROJECT_FILE} has changed, so its commands count only after `weft trust`.")
