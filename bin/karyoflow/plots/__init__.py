"""Figures, drawn with matplotlib. Matrices are reduced to their pixels before they are drawn."""
