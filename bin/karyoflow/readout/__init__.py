"""What a result says, in the shapes that exports, plots and the report share. Nothing here opens a file."""
