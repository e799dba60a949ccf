"""Cards' worktrees: making them, trial merges, landing, and clearing them away."""

from weft_ls.landing.harbour import Harbour

__all__ = ["Harbour"]
