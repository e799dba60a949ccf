"""`weft`, the command line: a client of the host, written by hand over its operations."""
