"""Users' files, read and checked."""
