"""The report: sections of MultiQC custom content, in the order of a reader's questions."""
