"""Commands that put Weft into other agents' files, and switch it off and on for those agents."""

from pathlib import Path

from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import Connection, current_folder
from weft_ls.cli.installing import files
from weft_ls.cli.output import print_json, say, tell
from weft_ls.cli.person import require_person
from weft_ls.cli.views.card import COMMAND_STYLE
from weft_ls.protocol import outside
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse
from weft_ls.system.address import disabled_file, find_repository, is_disabled, work_tree
from weft_ls.system.locations import state_folder


def init(*, user: bool = False, local: bool = False, json: Json = False) -> None:
    """Add Weft's hooks and instructions to the project's agent files.

    Claude Code in a plain terminal then meets the gate and shows on the board. All else in the files stays.

    Args:
        user: Your own files instead, for every repository that has a board.
        local: The project's .claude/settings.local.json instead, which is not shared.
    """
    require_person("change agents' hooks")
    scope, repository = _scope(user, local), find_repository(current_folder())
    outcomes = files.install(files.places(scope, _tree()), files.hook_command(scope))
    if repository.common:
        state_folder(repository)  # It has a board from now on.
    _report(outcomes, json)
    if not json and is_disabled(repository):
        say("Weft is disabled here until ", ("weft enable", COMMAND_STYLE))
    elif not json:
        say("Claude Code meets the gate from its next start.")


def deinit(*, user: bool = False, local: bool = False, json: Json = False) -> None:
    """Take out exactly what `weft init` added.

    Args:
        user: From your own files.
        local: From the project's .claude/settings.local.json.
    """
    require_person("change agents' hooks")
    outcomes = files.uninstall(files.places(_scope(user, local), _tree()))
    _report(outcomes, json)
    if not outcomes and not json:
        say("Nothing of Weft's is in these files." + ("" if user or local else " Try --user or --local."))


def disable(*, json: Json = False) -> None:
    """Stop gating agents outside Weft in this repository, and end their claims."""
    require_person("disable Weft")
    disabled_file(find_repository(current_folder())).touch()
    if host := Connection.to_running_host():
        with host:
            host.call(outside.DISMISS_ALL, Empty())
    tell(
        {"enabled": False},
        json,
        "Disabled. Agents outside Weft go unchecked until ",
        ("weft enable", COMMAND_STYLE),
    )


def enable(*, json: Json = False) -> None:
    """Undo `weft disable`."""
    require_person("enable Weft")
    disabled_file(find_repository(current_folder())).unlink(missing_ok=True)
    tell({"enabled": True}, json, "Enabled. Agents outside Weft meet the gate.")


COMMANDS = (init, deinit, disable, enable)


def _scope(user: bool, local: bool) -> files.Scope:
    if user and local:
        raise Misuse("Give --user or --local, not both.")
    return "user" if user else "local" if local else "project"


def _tree() -> Path:
    return work_tree(current_folder()) or current_folder()


def _report(outcomes: dict[Path, files.Outcome], json: bool) -> None:
    if json:
        print_json({"files": [{"path": str(file), "outcome": outcome} for file, outcome in outcomes.items()]})
        return
    for file, outcome in outcomes.items():
        shown = file.relative_to(current_folder()) if file.is_relative_to(current_folder()) else file
        say((f"{outcome.capitalize():10}", "dim"), str(shown), wrap=False)
