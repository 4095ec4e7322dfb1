"""Counts, their expectations, and the bias and noise between the two."""
