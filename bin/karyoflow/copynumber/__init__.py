"""From raw counts and candidate clones to clones, integer copy number, events and a tree."""
