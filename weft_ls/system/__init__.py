"""I/O: the store, git, settings and processes. Import the modules; some must stay cheap to load."""
