"""Export and import of the whole board."""

import asyncio
import os
from pathlib import Path

from weft_ls.operations.call import Call, handles
from weft_ls.protocol import transfer as t
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.messages import PathParams
from weft_ls.system import locations
from weft_ls.transfer.exporting import export_board
from weft_ls.transfer.importing import import_board


@handles(t.EXPORT_BOARD)
async def export(call: Call, params: t.ExportParams) -> t.Transferred:
    workspace, file = call.workspace, _named(call, params)
    if os.path.lexists(file):
        if not file.is_file() or any(
            file.resolve().is_relative_to(own.resolve()) for own in locations.own_folders()
        ):
            raise Refused(f"{file} is not a file that an export may replace. Name another.")
        if not params.replace:
            raise Refused(f"{file} is already there. Name another file, or add --replace.")
    await workspace.secrets.load()
    if not workspace.secrets.is_all_read:
        raise Refused(
            "Weft cannot read the vault, so it could not keep secrets out. Unlock the keyring first."
        )
    await workspace.follower.catch_up()
    root = workspace.trees.repository.root
    return await asyncio.to_thread(export_board, workspace.store.path, root, workspace.secrets.masker, file)


@handles(t.IMPORT_BOARD)
async def import_(call: Call, params: PathParams) -> t.Transferred:
    imported = await import_board(call.workspace, _named(call, params))
    await call.webhooks.listed()  # Gives them an address.
    return imported


def _named(call: Call, params: PathParams) -> Path:
    """An editor on another machine cannot know this one's home folder."""
    return call.caller.folder / os.path.expanduser(params.path)  # noqa: PTH111 - Path's raises for `~nobody`.
