"""From BAM and CRAM files to fragments per cell and bin."""
