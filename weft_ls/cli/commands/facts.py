"""Commands about facts."""

import os
import re
from typing import Annotated

from cyclopts import Parameter

from weft_ls.cli.arguments import Json, id_parser, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import complain, print_json, say, tell
from weft_ls.cli.views.memory import print_facts, reach_of
from weft_ls.protocol import memory as p

_parse_fact = id_parser("A fact's id is a number such as 3; `weft facts` lists them.")


_Id = Annotated[int, Parameter(converter=_parse_fact, help="The fact's number, from `weft facts`.")]


def fact(
    text: str,
    /,
    *,
    path: str | None = None,
    pin: bool = False,
    supersedes: Annotated[int | None, Parameter(converter=_parse_fact, metavar="ID")] = None,
    json: Json = False,
) -> None:
    """Record a fact, which an agent hears as it touches the fact's path.

    Args:
        text: What agents should know, or - for standard input.
        path: A file, a folder or a quoted glob. By default, the whole project.
        pin: Have every thread hear it at its start.
        supersedes: The fact that it replaces. It takes over that one's path and pin.
    """
    added = call_host(
        p.ADD_FACT, p.AddFactParams(text=read_text(text), path=path, pinned=pin, supersedes=supersedes)
    )
    tell(added, json, f"Recorded fact {added.id}. {reach_of(added)}")
    if path and not (json or os.path.lexists(path) or re.search(r"[*?\[{]", path)):
        complain(
            f"{path} does not exist yet. If it is misspelt, give the fact again with --supersedes {added.id}."
        )


def forget(id: _Id, /, *, json: Json = False) -> None:
    """Stop telling agents a fact."""
    forgotten = call_host(p.FORGET_FACT, p.FactParams(fact=id))
    tell(forgotten, json, f"Forgot fact {id}. `weft facts restore {id}` brings it back.")


def list_(
    path: str | None = None, /, *, search: str | None = None, all: bool = False, json: Json = False
) -> None:
    """List, restore and pin the project's facts.

    Args:
        path: Only those that bear on this file or folder.
        search: Only those that have all these words.
        all: Forgotten and superseded ones too.
    """
    found = call_host(p.FACTS, p.FactsParams(path=path, search=search, all=all))
    if json:
        print_json(found)
    elif found.facts:
        print_facts(found)
    else:
        say("No fact matches." if path or search else "No facts. `weft fact TEXT --path PATH` records one.")


def restore(id: _Id, /, *, json: Json = False) -> None:
    """Bring back a forgotten or superseded fact. The one that superseded it stays."""
    restored = call_host(p.RESTORE_FACT, p.FactParams(fact=id))
    tell(restored, json, f"Restored fact {id}. {reach_of(restored)}")


def pin(id: _Id, /, *, json: Json = False) -> None:
    """Have every thread hear a fact at its start."""
    pinned = call_host(p.PIN_FACT, p.PinFactParams(fact=id))
    tell(pinned, json, f"Pinned fact {id}. {reach_of(pinned)}")


def unpin(id: _Id, /, *, json: Json = False) -> None:
    """Have a fact heard only at its path."""
    unpinned = call_host(p.PIN_FACT, p.PinFactParams(fact=id, pinned=False))
    tell(unpinned, json, f"Unpinned fact {id}.")


FAMILY = Family("facts", None, (restore, pin, unpin), default=list_)
