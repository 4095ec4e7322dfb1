"""The scales and thresholds that QC and the caller share."""

SIGNIFICANT = 3  # Chance takes a measurement this many standard errors off one time in 370.
LEVEL_SD = 0.02  # This much of GC and amplification bias remains in the level of any stretch, however deep.
NO_DNA = 0.2  # This share of the usual depth is under one copy in a tetraploid, and over mismapping.
AMPLIFIED = 2  # An amplification has more than this many times the ploidy.

MIN_CELLS = 3  # It takes two cells to outvote one. Fewer make no clone and teach nothing.
MIN_BATCH_CELLS = 10  # Fewer cells have no usual depth or noise, and their bias is their own.

WINDOW_BP = 1_000_000  # Replication domains, and the waves of uneven amplification, are about this long.
WAVE_BP = 4_000_000  # Waves follow chromatin domains. Copy number changes too often to measure longer ones.
BROAD_BP = 10_000_000  # Amplicons are shorter, and one cell's counting noise is small over this length.

ROUNDS = 5  # A fit that alternates between two steps has come to rest by then.
