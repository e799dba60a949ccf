"""Moving a whole board to another folder or machine."""

from weft_ls.protocol.base import Model
from weft_ls.protocol.declaring import Operation
from weft_ls.protocol.messages import PathParams


class ExportParams(PathParams):
    replace: bool = False
    """Write over a file that is there."""


class Transferred(Model):
    path: str
    cards: int
    items: int
    """Of all threads."""
    files: int
    """Those with a journal in the ledger."""
    plans: int
    facts: int
    pads: int
    schedules: int
    webhooks: int
    contents: str
    """The counts in words, such as `2 cards, 1 plan`."""
    notes: list[str]
    """What stayed behind, or is left for the person to do."""


EXPORT_BOARD = Operation("exportBoard", ExportParams, Transferred, "Write the whole board to a file.")
IMPORT_BOARD = Operation("importBoard", PathParams, Transferred, "Fill an empty board from an exported file.")
