"""What can become of a read. It takes the first fate that applies."""

FATES = ("unmapped", "secondary", "qc_failed", "low_mapq", "duplicate", "second_mate", "off_bins", "counted")
UNMAPPED, SECONDARY, QC_FAILED, LOW_MAPQ, DUPLICATE, SECOND_MATE, OFF_BINS, COUNTED = range(len(FATES))
