"""What `weft init` puts into agents' files, in such a way that `weft deinit` can take out exactly that."""
