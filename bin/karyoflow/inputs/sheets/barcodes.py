"""Lists of the barcodes that are cells."""

import re
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.text import find_header, open_text, read_rows

BARCODE_COLUMNS = ("barcode", "barcodes", "cell_id", "cell")


def read_barcodes(path: Path) -> list[str]:
    """The barcodes of a plain list, or of a table's `barcode` or `cell_id` column."""
    if header := find_header(path, lambda keys: not keys.isdisjoint(BARCODE_COLUMNS)):
        column = next(header.keys.index(key) for key in BARCODE_COLUMNS if key in header.keys)
        listed = ["".join(fields[column : column + 1]) for _, fields in read_rows(path, header)]
    else:
        with open_text(path) as lines:
            listed = [re.split("[\t,;]", line)[0].strip().strip('"') for line in lines]
    barcodes = sorted({barcode for barcode in listed if barcode and not barcode.startswith("#")})
    if not barcodes:
        raise InputError(f"{path}: no barcodes. Give one a line, or a table with a 'barcode' column.")
    return barcodes
