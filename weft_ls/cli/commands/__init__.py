"""One function per command. Its docstring is its help, and it returns its exit code or None."""
