"""Samples that share an assay's bias, called with or without a panel of normals."""

from dataclasses import dataclass

import anndata
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from karyoflow.genome.bins import Bins
from karyoflow.options import Options
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.stages.assemble import assemble
from karyoflow.stages.call import call
from karyoflow.stages.plan import plan
from karyoflow.store.parts import Parts, write_part
from karyoflow.store.result import write_result

MB = 1_000_000


def waves(rng, n_bins, width):
    wave = gaussian_filter1d(rng.standard_normal(n_bins), width)
    return wave / wave.std()


def rough_bias(rng, n_bins):
    """Heavy tails in single bins, and waves of about 150 kb and 2 Mb."""
    single = 0.06 * rng.standard_t(4, n_bins)
    return np.exp(single + 0.06 * waves(rng, n_bins, 3) + 0.03 * waves(rng, n_bins, 40))


@dataclass
class Assay:
    """Bins of 20 kb with a bias. Events are (chromosome, start Mb, end Mb, copies)."""

    bins: Bins
    bias: np.ndarray
    rng: np.random.Generator

    @classmethod
    def draw(cls, seed=0, chromosomes="1234", length=20 * MB):
        rng = np.random.default_rng(seed)
        bins = draw_bins({f"chr{name}": length for name in chromosomes}, 20_000, rng)
        bins.gc[:] = bins.gc.clip(0.3)  # Otherwise a few would be masked.
        return cls(bins, rough_bias(rng, len(bins)).clip(max=1.7), rng)  # Higher bins may be masked.

    def profile(self, events):
        planted = [
            PlantedEvent(f"chr{c}", round(a * MB), round(b * MB), copies) for c, a, b, copies in events
        ]
        return plant(self.bins, planted)

    def region(self, chrom, start, end):
        return self.profile([(chrom, start, end, 0)]) == 0

    def cells(self, events=(), n=100, bias=None):
        """Equal cells with four fragments a bin, as AnnData."""
        dna = np.tile((self.profile(events) + 0.01) * (self.bias if bias is None else bias), (n, 1))
        counts = draw_counts(dna, self.bins, 4 * self.rng.lognormal(0, 0.2, n), self.rng, 0.2)
        return anndata.AnnData(counts, var=self.bins.table().drop(columns="map"))


def result_file(cells, folder, until="call", **given):
    """Run without the networks: `call` is told that all cells are one candidate."""
    folder.mkdir(parents=True)
    options, matrix = Options(threads=1, sample=folder.name, **given), folder / "counts.h5ad"
    cells.write_h5ad(matrix)
    parts = [folder / "assemble.h5"]
    (sample,) = plan(matrix, folder / "plan.json", options)["samples"]
    assemble(sample, None, [], parts[0], options)
    if until == "call":
        parts += [folder / "cluster.h5", folder / "call.h5"]
        with Parts(parts[0]) as assembled, write_part(parts[1]) as part:
            obs = assembled.obs
            part.add(obs=pd.DataFrame({"candidate": np.where(obs["qc_pass"], 0, -1)}, obs.index))
        call(parts[:2], parts[2], options)
    with Parts(*parts) as stored:
        write_result(stored, folder / "result.h5ad", options)
    return folder / "result.h5ad"


def result(cells, folder, until="call", **given):
    return anndata.read_h5ad(result_file(cells, folder, until, **given))


def shared_events(result, chrom, start, end):
    """The clones' focal events that overlap a region in Mb."""
    events = result.uns["events"].query("focal and cell == ''")
    return events[
        (events["chr"] == f"chr{chrom}") & (events["start"] < end * MB) & (events["end"] > start * MB)
    ]
