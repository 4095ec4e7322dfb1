"""The files that steps hand each other, and the result with its schema."""
