"""Claude Code as a card's agent. Importing this does not import the SDK, which takes a second."""

from weft_ls.agents.claude.adapter import ClaudeAdapter
from weft_ls.agents.claude.command import bundled_program

__all__ = ["ClaudeAdapter", "bundled_program"]
