"""Tumour clones and copy number at 20 kb from single-cell DNA sequencing."""

__version__ = "0.1.0"
