"""Writing the reads of groups of cells to a BAM file each."""
