"""File formats. Nothing here decides anything about copy number."""
