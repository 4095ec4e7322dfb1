"""SNPs from a VCF, and each cell's reads of their alleles from counting or from cellsnp-lite."""
