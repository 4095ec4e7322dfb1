"""Contigs, bins and segments: one representation of each."""
