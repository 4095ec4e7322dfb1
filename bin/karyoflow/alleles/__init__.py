"""Copies of each haplotype, from the reads at SNPs and the total copy number."""
