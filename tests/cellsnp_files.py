"""A small matrix, and the folder that cellsnp-lite would write for its cells."""

import numpy as np

from allele_files import write_vcf

CELLS = ["AAAC-1", "CCGT-1", "GGTA-1"]
SITES = [("chr2", 500), ("chr1", 1_000), ("chr1", 1_001), ("chrM", 5), ("chr1", 5_500), ("chr2", 7)]
REF = np.array([[1, 0, 2], [0, 0, 1], [3, 1, 0], [9, 9, 9], [1, 1, 1], [0, 0, 0]])
ALT = np.array([[0, 1, 1], [2, 0, 0], [0, 0, 4], [9, 9, 9], [1, 1, 1], [0, 0, 0]])
ON_BINS = 3  # The matrix has no bin for the next two sites, and the last has no read.


def write_matrix(path, cells=CELLS):
    starts = [(contig, at) for contig in ("chr1", "chr2") for at in range(0, 20_000, 1_000) if at != 5_000]
    counts = np.random.default_rng(0).poisson(50, (len(starts), len(cells))).tolist()
    rows = [[contig, at, at + 1_000, *own] for (contig, at), own in zip(starts, counts, strict=True)]
    lines = [["chrom", "start", "end", *cells], *rows]
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))


def write_folder(folder, cells=CELLS, rows=slice(None)):
    """As cellsnp-lite writes it: tabs, a line with '%', and no lengths of contigs."""
    folder.mkdir()
    write_vcf(folder / "cellSNP.base.vcf", [f"{contig} {at} A G PASS" for contig, at in SITES[rows]], (), {})
    (folder / "cellSNP.samples.tsv").write_text("\n".join(cells) + "\n")
    for tag, reads in {"AD": ALT[rows], "DP": (REF + ALT)[rows], "OTH": 0 * REF[rows]}.items():
        entries = [f"{site + 1}\t{cell + 1}\t{n}\n" for (site, cell), n in np.ndenumerate(reads) if n]
        header = f"%%MatrixMarket matrix coordinate integer general\n%\n{len(reads)}\t3\t{len(entries)}\n"
        (folder / f"cellSNP.tag.{tag}.mtx").write_text(header + "".join(entries))
    return folder
