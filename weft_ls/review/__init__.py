"""One author's uncommitted work, read from the ledger: its diff, its commit and its undoing."""
