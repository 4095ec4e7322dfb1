"""The BAM decoder: compressed blocks, indexes, headers and records."""
