"""`weft-ls`, and how every client reaches the host. The fast path imports only the standard library."""
