"""One module per stage, each a function from files to files."""
