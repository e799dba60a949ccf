"""Commands about scratchpads."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.cli.arguments import Json, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import console, print_json, say, stream, tell
from weft_ls.cli.pad_drafts import edit_in_editor, kept_if_refused, latest
from weft_ls.cli.views.memory import print_history, print_pads
from weft_ls.protocol import memory as p
from weft_ls.protocol.errors import Misuse

_Name = Annotated[str, Parameter(help="The scratchpad.")]
_Text = Annotated[str, Parameter(help="Markdown, or - for standard input.")]
_Section = Annotated[str | None, Parameter(metavar="HEADING", help="Only the section under this heading.")]


def list_(*, archived: bool = False, json: Json = False) -> None:
    """List the scratchpads, the one written last first.

    Args:
        archived: Those that were put away.
    """
    none = "None is archived." if archived else "No scratchpads. `weft pad edit NAME` begins one."
    _list(call_host(p.PADS, p.PadsParams(archived=archived)), json, none)


def show(
    name: _Name, /, *, section: _Section = None, revision: int | None = None, json: Json = False
) -> None:
    """Print a scratchpad.

    Args:
        revision: An earlier one, from `weft pad history`.
    """
    pad = call_host(p.READ_PAD, p.ReadPadParams(name=name, section=section, revision=revision))
    if json:
        print_json(pad)
        return
    if console().is_terminal:
        print_pads([pad.model_copy(update={"text": None})])
        say()
    stream(pad.text or "")


def write(
    name: _Name,
    text: _Text,
    /,
    *,
    section: _Section = None,
    revision: int | None = None,
    merge: bool = False,
    force: bool = False,
    json: Json = False,
) -> None:
    """Make a scratchpad or a section, or replace one that has not changed since you read it.

    Args:
        revision: The one that you read. It is needed to replace text.
        merge: Merge with later changes to other lines.
        force: Replace whatever is there. It stays in the history.
    """
    if force and revision is not None:
        raise Misuse("Give --revision or --force, and not both.")
    given = read_text(text)
    with kept_if_refused(given if text == "-" else None):
        revision = latest(name)[0] if force else revision
        params = p.WritePadParams(name=name, text=given, section=section, revision=revision, merge=merge)
        written = call_host(p.WRITE_PAD, params)
    _report(written, json)


def append(name: _Name, text: _Text, /, *, section: _Section = None, json: Json = False) -> None:
    """Add to the end of a scratchpad or a section, making it if need be."""
    given = read_text(text)
    with kept_if_refused(given if text == "-" else None):
        written = call_host(
            p.WRITE_PAD, p.WritePadParams(name=name, text=given, section=section, append=True)
        )
    _report(written, json)


def edit(name: _Name, /, *, json: Json = False) -> None:
    """Edit a scratchpad in $VISUAL or $EDITOR. What others write meanwhile is merged in."""
    if written := edit_in_editor(name):
        _report(written, json)
    elif json:
        print_json(call_host(p.READ_PAD, p.ReadPadParams(name=name)))
    else:
        say("Nothing was changed.")


def history(name: _Name, /, *, json: Json = False) -> None:
    """List a scratchpad's revisions, newest first."""
    found = call_host(p.PAD_HISTORY, p.PadParams(name=name))
    if json:
        print_json(found)
    else:
        print_history(found.pads)


def search(*words: str, archived: bool = False, json: Json = False) -> None:
    """List the scratchpads that have all these words, in any case.

    Args:
        archived: Search those that were put away.
    """
    if not "".join(words).strip():
        raise Misuse("Say what to look for: `weft pad search WORDS`.")
    found = call_host(p.PADS, p.PadsParams(search=" ".join(words), archived=archived))
    _list(found, json, "No scratchpad matches.")


def archive(name: _Name, /, *, json: Json = False) -> None:
    """Put a scratchpad away. It can still be read."""
    _report(call_host(p.ARCHIVE_PAD, p.ArchivePadParams(name=name)), json, "is archived")


def restore(name: _Name, /, *, json: Json = False) -> None:
    """Bring a scratchpad back from the archive."""
    _report(call_host(p.ARCHIVE_PAD, p.ArchivePadParams(name=name, archived=False)), json, "is back")


FAMILY = Family(
    "pad",
    "Share Markdown scratchpads with agents.",
    (list_, show, write, append, edit, history, search, archive, restore),
    default=list_,
)


def _list(found: p.Pads, json: bool, none: str) -> None:
    if json:
        print_json(found)
    elif found.pads:
        print_pads(found.pads)
    else:
        say(none)


def _report(pad: p.Pad, json: bool, state: str | None = None) -> None:
    tell(pad, json, (pad.name, "bold"), f" {state or f'is at revision {pad.revision}'}.")
