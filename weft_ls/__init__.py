"""Weft: a board of coding agents that keeps them out of each other's functions."""

__version__ = "0.1.0"
