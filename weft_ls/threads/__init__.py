"""Threads: turns, their queue and slots, and delivery to and from agents."""

from weft_ls.threads.scheduler import Threads

__all__ = ["Threads"]
