"""The table of `--curated`."""
