"""Cards for conversations that go on outside Weft: adopted from Claude Code, or continued in a terminal."""

from weft_ls.adoption.adopter import Adopter

__all__ = ["Adopter"]
