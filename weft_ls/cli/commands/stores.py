"""Commands about the stored board as a whole."""

import fcntl
from pathlib import Path

from weft_ls.board.prose import counted
from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import Connection, call_host, current_folder
from weft_ls.cli.output import print_json, say
from weft_ls.cli.person import require_person
from weft_ls.protocol import transfer as t
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.messages import PathParams
from weft_ls.system import locations
from weft_ls.system.address import find_repository


def export(file: Path, /, *, replace: bool = False, json: Json = False) -> None:
    """Write the whole board to a file, without secrets. Cards go on running.

    Args:
        file: Where to write it.
        replace: Write over a file that is there.
    """
    result = call_host(t.EXPORT_BOARD, t.ExportParams(path=str(file.absolute()), replace=replace))
    _report(result, json, "Exported {} to {}.")


def import_(file: Path, /, *, json: Json = False) -> None:
    """Fill an empty board from a file that `weft export` wrote. It starts nothing, and trusts nothing.

    Args:
        file: The exported file.
    """
    _report(call_host(t.IMPORT_BOARD, PathParams(path=str(file.absolute()))), json, "Imported {} from {}.")


def repair(*, json: Json = False) -> None:
    """Keep a damaged store aside, and begin a new one with all that can be read of it."""
    from weft_ls.system import schema
    from weft_ls.transfer import repairing  # Slow to import.

    require_person("repair a store")
    repository = find_repository(current_folder())
    if host := Connection.to_running_host():
        host.close()
        raise Refused("The host has the store open. Run `weft host stop` first.")
    with locations.lock_file(repository).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stores = {
            locations.store_file(repository): schema.REPOSITORY,
            locations.user_store_file(): schema.USER,
        }
        repairs = [done for store in stores.items() if (done := repairing.repair(*store))]
    if json:
        listed = [
            {"store": str(done.store), "keptIn": str(done.kept_in), "cards": done.cards, "lost": done.lost}
            for done in repairs
        ]
        print_json({"repaired": listed})
        return
    if not repairs:
        say("Nothing is damaged, so nothing was changed.")
    for done in repairs:
        say(f"The damaged {done.store.name} is kept in {done.kept_in}", wrap=False)
        if done.store == locations.user_store_file():
            say("The new one has what could be read. Projects may need `weft trust` again.")
            continue
        lost = f"Rows are lost of: {', '.join(done.lost)}." if done.lost else "No row is lost."
        if done.lost == ["all"]:
            lost = "Nothing could be read. If you have an export, `weft import` it."
        say(f"The new board has {counted(done.cards, 'card')}. {lost} Your files are untouched.")


def _report(result: t.Transferred, json: bool, sentence: str) -> None:
    if json:
        print_json(result)
        return
    say(sentence.format(result.contents, result.path))
    for note in result.notes:
        say(note)


COMMANDS = (export, import_, repair)
