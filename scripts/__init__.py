"""Tools for working on Weft. The Makefile runs them."""
