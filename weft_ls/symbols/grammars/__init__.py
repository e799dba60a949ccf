"""Every language but Python: a tree-sitter grammar, and a query that says what its definitions are."""
