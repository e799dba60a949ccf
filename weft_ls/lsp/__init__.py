"""One connection to the host: JSON-RPC, and the language server for those that initialize."""
