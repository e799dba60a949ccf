"""The command for the folders that cards may reach outside their own."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import A_CARD, Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.output import print_json, say
from weft_ls.protocol import guards as g
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse


def folders(
    *,
    trust: Annotated[str | None, Parameter(metavar="PATH")] = None,
    revoke: Annotated[str | None, Parameter(metavar="PATH")] = None,
    read_only: bool = False,
    card: Annotated[int | None, A_CARD, Parameter(metavar="ID")] = None,
    json: Json = False,
) -> None:
    """List the folders that cards may reach outside their own; or trust one, or take that back.

    Args:
        trust: Let cards reach this folder or file without asking.
        revoke: Make them ask again.
        read_only: With --trust: they may read there, and still ask to write.
        card: Only for this card.
    """
    path = revoke if trust is None else trust
    if trust is not None and revoke is not None:
        raise Misuse("Give --trust or --revoke, not both.")
    if read_only and trust is None:
        raise Misuse("--read-only goes with --trust PATH.")
    if path is None:
        every = call_host(g.TRUSTED_FOLDERS, Empty()).folders
        listed = g.TrustedFolders(folders=[each for each in every if not card or each.card in (None, card)])
    else:
        params = g.TrustFolderParams(
            path=path, access="read" if read_only else "write", card=card, revoke=trust is None
        )
        listed = call_host(g.TRUST_FOLDER, params)
    if json:
        print_json(listed)
        return
    for folder in listed.folders:
        whose = f"#{folder.card}" if folder.card else "every card"
        access = "read" if folder.access == "read" else "read, write"
        say((f"{whose:12}{access:13}", "dim"), one_line(folder.path), wrap=False)
    if not listed.folders:
        say("No folder is trusted: a card asks before it reaches outside its own.")
