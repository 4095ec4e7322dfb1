"""Small samples with planted copy number, taken through the stages that follow counting."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd

from karyoflow.model.loading import load_coverage, load_dispersions
from karyoflow.options import Options
from karyoflow.qc.assess import assess
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.simulate.evaluate import compare
from karyoflow.simulate.scenarios import SCENARIOS
from karyoflow.simulate.tumour import simulate_tumour
from karyoflow.stages.call import call
from karyoflow.stages.cluster import cluster
from karyoflow.stages.denoise import denoise
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.parts import Parts, write_part
from karyoflow.store.result import write_result

MB = 1_000_000
TRUNK = [("1", 0, 12, 3), ("2", 10, 30, 1), ("4", 5, 20, 3)]


class Tumour:
    """Cells are added group by group, with events as (chromosome, start Mb, end Mb, copies)."""

    def __init__(self, seed=0, chromosomes="123456", length=30 * MB, bin_size=20_000):
        self.rng = np.random.default_rng(seed)
        self.bins = draw_bins({f"chr{name}": length for name in chromosomes}, bin_size, self.rng)
        self.bins.gc[:] = self.bins.gc.clip(0.3)  # or a few would be masked
        self.bias = np.exp(0.08 * self.rng.standard_normal(len(self.bins)))
        self.copies, self.counts, self.group, self.given_ploidy = [], [], [], []
        self.mappability, self.library, self.placements = np.nan, [], None
        self.alleles = None

    @classmethod
    def simulated(cls, scenario, seed=0, chromosomes=("8", "9", "13", "17", "19", "20"), **changes):
        """A small sample of one of the scenarios of `karyoflow simulate`."""
        tumour, sample = cls(), simulate_tumour(replace(SCENARIOS[scenario], **changes), seed, chromosomes)
        tumour.bins, tumour.mappability, tumour.truth = sample.bins, sample.bins.mappability, sample.truth
        tumour.counts, tumour.copies, tumour.group = sample.counts, sample.copies, sample.clone
        tumour.library, tumour.given_ploidy = sample.library.astype(str), np.nan
        tumour.alleles = sample.alleles
        return tumour

    def evaluation(self, folder):
        """Of a simulated sample's calls."""
        self.call(folder)
        with Parts(folder / "result.h5ad") as sample:
            return compare(sample, self.truth)

    def profile(self, events=(), base=2):
        events = [PlantedEvent(f"chr{c}", start * MB, end * MB, copies) for c, start, end, copies in events]
        return plant(self.bins, [PlantedEvent(chrom, 0, np.inf, base) for chrom in self.bins.names] + events)

    def region(self, chrom, start, end):
        return self.profile([(chrom, start, end, 1)], base=0).astype(bool)

    def add(
        self,
        name,
        cells,
        events=(),
        base=2,
        depth=4.0,
        roughness=0.2,
        ploidy=np.nan,
        distortion=1,
        library="",
    ):
        copies = np.tile(self.profile(events, base), (cells, 1))
        depths = depth * self.rng.lognormal(0, 0.2, cells)
        dna = (copies + 0.01) * self.bias * distortion
        self.counts += list(draw_counts(dna, self.bins, depths, self.rng, roughness))
        self.copies += list(copies)
        self.group += [name] * cells
        self.library += [library] * cells
        self.given_ploidy += [ploidy] * cells
        return self

    def assemble(self, folder):
        names = pd.Index([f"cell{n}" for n in range(len(self.group))], name="cell_id")
        obs = pd.DataFrame(
            {"library": self.library, "group": self.group, "given_ploidy": self.given_ploidy}, names
        )
        counts, mappability = np.array(self.counts), np.broadcast_to(self.mappability, len(self.bins))
        assessed = assess(counts.copy(), obs, replace(self.bins, mappability=mappability), self.placements)
        with write_part(folder / "assemble.h5") as part:
            part.add(
                obs=assessed.obs,
                var=assessed.var,
                obsm=assessed.obsm,
                varm=assessed.varm,
                uns=assessed.uns | {"sample": "t"},
            )
            if self.alleles:
                part.add_allele_counts(self.alleles)
            part.add_matrix(
                "X", counts.shape, counts.dtype, (counts[rows] for rows in cell_blocks(len(counts)))
            )
        return folder / "assemble.h5"

    def coverage(self, folder):
        with Parts(self.assemble(folder)) as sample:
            passed = sample.obs["qc_pass"].to_numpy()
            return load_coverage(sample, passed), load_dispersions(sample, passed)

    def call(self, folder, candidates=0, **options):
        """The result of `call`, which by default is told that all cells are one candidate."""
        return call_assembled(self.assemble(folder), candidates, **options)

    def through_all_stages(self, folder):
        parts = [self.assemble(folder)]
        for stage in (denoise, cluster, call):
            stage(parts, folder / f"{stage.__name__}.h5", Options(threads=1))
            parts.append(folder / f"{stage.__name__}.h5")
        assert not list(folder.glob("*.checkpoint"))
        return result_of(parts)

    def accuracy(self, result):
        """The share of the calls in passing cells that are right."""
        state, passed = result.layers["state"], result.obs["qc_pass"].to_numpy()
        return (state == np.array(self.copies))[passed][:, ~result.var["masked"]].mean()


def call_assembled(assembled, candidates=0, **options):
    parts = [assembled, assembled.with_name("cluster.h5"), assembled.with_name("call.h5")]
    with Parts(assembled) as sample, write_part(parts[1]) as part:
        obs = sample.obs
        part.add(obs=pd.DataFrame({"candidate": np.where(obs["qc_pass"], candidates, -1)}, obs.index))
    call(parts[:2], parts[2], Options(**{"threads": 1} | options))
    return result_of(parts)


def result_of(parts):
    path = parts[0].with_name("result.h5ad")
    with Parts(*parts) as sample:
        write_result(sample, path, Options())
    return anndata.read_h5ad(path)


def cells_of(result, group):
    return result.obs[result.obs["group"] == group]


def clone_of(result, group):
    """The row of the clone table that holds every cell of a planted group."""
    (name,) = set(cells_of(result, group)["clone"])
    return result.uns["clones"].set_index("clone", drop=False).loc[name]
