"""The log-likelihood that the counts must supply before a change of copy number is believed."""

STEP_COST = 7.0  # An event has two steps, and chance gives a pseudobulk 14 in under one genome in ten.
PRIVATE_COST = 20.0  # Chance gives a private event this much in fewer than one cell in 1,000.
CLONE_COST = 8.0  # This leaves one chance in 3,000 at each of the search's many tries.
