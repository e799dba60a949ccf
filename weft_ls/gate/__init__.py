"""The one door for every agent's action: claims, the file lock and the ledger."""

from weft_ls.gate.actor import Actor, Turn
from weft_ls.gate.agent_gate import AgentGate
from weft_ls.gate.gatehouse import Gatehouse

__all__ = ["Actor", "AgentGate", "Gatehouse", "Turn"]
