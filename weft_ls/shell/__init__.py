"""What a shell command evidently does, read from its text."""
