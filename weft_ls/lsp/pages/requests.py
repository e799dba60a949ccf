"""The arguments of the documents' commands."""

from typing import Annotated

from pydantic import Field

from weft_ls.protocol.base import Model
from weft_ls.protocol.messages import CardParams, Id, PageSize, Selection

HUNK_ID = "[0-9a-f]{1,64}"
_HunkId = Annotated[str, Field(pattern=f"^{HUNK_ID}$")]


class ThreadParams(CardParams):
    limit: PageSize | None = None


class ChangesParams(CardParams):
    hunk: _HunkId | None = None
    action: str | None = None
    """The id of one of that hunk's actions, which is run."""


class DraftParams(Model):
    card: Id | None = None
    commit: bool = False
    hunk: _HunkId | None = None
    prompt: Id | None = None
    selection: Selection | None = None


class SendParams(Model):
    name: str
    backlog: bool = False
    worktree: bool | None = None
    with_tangled: bool = False
    without_inferred: bool = False
