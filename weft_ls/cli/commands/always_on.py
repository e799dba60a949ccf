"""Commands that keep a repository's host running, under the system's service manager."""

import os
import shlex
import sys
from pathlib import Path

from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import Connection, current_folder
from weft_ls.cli.installing.units import Unit, unit_for
from weft_ls.cli.output import print_json, say
from weft_ls.cli.person import require_person
from weft_ls.cli.views.prompts import print_commands
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Refused
from weft_ls.relay.connect import require_folder
from weft_ls.system.address import Repository, find_repository


def install(*, dry_run: bool = False, json: Json = False) -> None:
    """Write a systemd user unit or a launchd agent that keeps this repository's host running.

    Args:
        dry_run: Print the file, and write nothing.
    """
    require_person("install a host")
    unit = _unit(find_repository(current_folder()))
    if not dry_run:
        _write(unit)
    if json:
        commands = [shlex.join(command) for command, _ in unit.to_start]
        print_json({"file": str(unit.file), "text": unit.text, "written": not dry_run, "commands": commands})
    elif dry_run:
        print(unit.text, end="")
    else:
        say(f"Wrote {unit.file}", wrap=False)
        say("The host will run from your next login. `weft host uninstall` undoes this. To begin now:")
        print_commands([(shlex.join(command), note) for command, note in unit.to_start], indent=2)


def uninstall(folder: str | None = None, /, *, json: Json = False) -> None:
    """Remove what `weft host install` wrote.

    Args:
        folder: Where the repository was, if it has been moved or deleted.
    """
    require_person("uninstall a host")
    place = Path(os.path.realpath(current_folder() / (folder or ".")))
    unit = _unit(find_repository(place) if place.is_dir() else Repository(place, None))
    present = [path for path in (unit.link, unit.file) if path and os.path.lexists(path)]
    for path in present:
        path.unlink()
    command = shlex.join(unit.to_stop)
    if json:
        print_json({"file": str(unit.file), "removed": bool(present), "commands": [command] * bool(present)})
    elif present:
        say(f"Removed {unit.file}", wrap=False)
        say("If it is running, stop it. The host then stays until its work is done.")
        print_commands([(command, "")], indent=2)
    else:
        say(f"Nothing is installed for {place}.")


def keep(folder: str | None = None, /, *, json: Json = False) -> None:
    """Start the host, and keep it running for as long as this command does. Exits 1 if the host ends.

    Args:
        folder: The repository; by default, the current one.
    """
    import asyncio

    from weft_ls.system.programs import login_environment

    require_person("keep a host running")
    place = require_folder(current_folder() / (folder or "."))
    # Cards that nobody starts by hand run in this, and a service manager's own has no keys and a bare PATH.
    environment = asyncio.run(login_environment(os.environ))
    with Connection.open(place, environment) as host:
        status = host.call(operations.HOST_STATUS, Empty())
        if json:
            print_json(status)
        else:
            say(f"Keeping the host of {status.folder} running (pid {status.pid}).", wrap=False)
        sys.stdout.flush()
        while True:
            host.next_notification()


COMMANDS = (install, uninstall, keep)


def _unit(repository: Repository) -> Unit:
    return unit_for(sys.platform, repository, sys.executable, os.environ)


def _write(unit: Unit) -> None:
    try:
        unit.file.parent.mkdir(parents=True, exist_ok=True)
        draft = unit.file.with_suffix(".new")
        draft.write_text(unit.text, encoding="utf-8")
        draft.chmod(0o644)  # launchd refuses a file that the group can write.
        draft.replace(unit.file)
        if unit.link:
            unit.link.parent.mkdir(exist_ok=True)
            unit.link.unlink(missing_ok=True)
            unit.link.symlink_to(unit.file)
    except OSError as error:
        raise Refused(
            f"Cannot write {error.filename}: {error.strerror}. `--dry-run` prints the file instead."
        ) from error
