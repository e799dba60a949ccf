"""One handler for each operation, and the session through which a client calls them."""
