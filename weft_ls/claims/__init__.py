"""The claim rules: who may write which symbols now, who waits, and in what order."""

from weft_ls.claims.areas import Area
from weft_ls.claims.files import File
from weft_ls.claims.rules import Rules
from weft_ls.claims.state import Decision, Grant, Holding, Order, Reservation, State, Wait

__all__ = ["Area", "Decision", "File", "Grant", "Holding", "Order", "Reservation", "Rules", "State", "Wait"]
