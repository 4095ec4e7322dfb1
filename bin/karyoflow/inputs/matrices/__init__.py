"""Count matrices of other tools, and expression matrices."""
