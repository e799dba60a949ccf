"""The claim rules: who may write which symbols now, who waits, and in what order."""

from weft_ls.claims.rules import Rules
from weft_ls.claims.state import Decision, File, Grant, Holding, Order, State, Wait

__all__ = ["Decision", "File", "Grant", "Holding", "Order", "Rules", "State", "Wait"]
