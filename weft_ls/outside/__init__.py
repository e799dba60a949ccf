"""Agents outside Weft: their sessions, their hooks' way through the gate, and their explicit claims."""

from weft_ls.outside.agents import OutsideAgents

__all__ = ["OutsideAgents"]
