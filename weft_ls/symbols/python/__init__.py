"""Python's three parsers, each reduced to the same tree of statements, and re-parsing after an edit."""
