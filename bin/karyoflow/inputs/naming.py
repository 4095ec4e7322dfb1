"""The name that `--sample` gives to an input without a samplesheet."""

from dataclasses import replace
from unicodedata import normalize

from karyoflow.errors import InputError
from karyoflow.inputs.sheets.samplesheet import SAMPLE_NAME, Row


def renamed(rows: list[Row], sample: str) -> list[Row]:
    name = normalize("NFC", sample.strip())
    if any(row.where for row in rows):
        raise InputError("--sample is given, but the samplesheet names the samples. Leave it out.")
    if not SAMPLE_NAME.fullmatch(name):
        raise InputError(
            f"--sample {sample!r} cannot name a folder. Use up to 100 letters, digits, spaces and . _ - +, "
            "starting with a letter or digit."
        )
    return [replace(row, sample=name) for row in rows]
