"""The one door for every agent's write: claims, the file lock and the ledger."""

from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.card_gate import CardGate

__all__ = ["Arbiter", "CardGate"]
