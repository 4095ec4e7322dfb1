"""Which bins can be read, and which cells failed."""
