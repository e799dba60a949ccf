"""The process that runs a repository's board: lock, socket, wiring and recovery."""
