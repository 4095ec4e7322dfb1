"""The explorer: one HTML file for each sample, in which any call can be checked against its counts."""
