"""What a person decided about the cells and clones, applied to the calls. Start at `applying.py`."""
