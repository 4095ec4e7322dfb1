"""Samplesheets, folders of cells and lists of barcodes."""
