"""The file that keeps a genome's bins between runs. It holds their starts 0-based, as BED does."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.store.atomic import atomic


def write_bins(bins: Bins, out: Path) -> None:
    with atomic(out) as draft, draft.open("wb") as stream:
        np.savez(
            stream,
            names=bins.names,
            lengths=bins.contig_lengths,
            contig=bins.contig,
            start=bins.start - 1,
            end=bins.end,
            gc=bins.gc,
            mappability=bins.mappability,
            blacklisted=bins.blacklisted,
        )


def read_bins(path: Path) -> Bins:
    try:
        with np.load(path) as stored:
            start, end = stored["start"], stored["end"]
            # Release 0.1.0 kept only whether a bin was masked.
            listed = stored["masked"] * (end - start) if "masked" in stored else stored["blacklisted"]
            return Bins(
                names=stored["names"],
                contig_lengths=stored["lengths"],
                contig=stored["contig"],
                start=start + 1,
                end=end,
                gc=stored["gc"],
                mappability=stored["mappability"],
                blacklisted=listed,
            )
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise InputError(f"{path}: not readable as bins. Give the bins.npz that a run wrote.") from error
