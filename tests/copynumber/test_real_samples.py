"""Public samples, from the matrix to the calls, with default settings."""

import anndata
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, homogeneity_score

from runs import karyoflow

BIN_COLUMNS = ["chrom", "start", "end", "gc", "mappability"]


def called(matrix, outdir):
    karyoflow("run", "--input", matrix, "--outdir", outdir, "--until", "call")
    (result,) = outdir.glob("*/*.h5ad")
    return anndata.read_h5ad(result)


def explained_by_gc(values, gc):
    """The relative variance along the genome that a cubic in GC explains, in the mean cell."""
    relative = values / values.mean(1, keepdims=True)
    return (
        np.polynomial.polynomial.polyval(gc.to_numpy(), np.polynomial.polynomial.polyfit(gc, relative.T, 3))
        .var(1)
        .mean()
    )


def test_breast_tumour_matches_its_published_groups_and_facs_ploidy(real_data, t10_outdir):
    folder = real_data / "scdna" / "navin_t10_500kb"
    result = anndata.read_h5ad(t10_outdir / "counts" / "counts.h5ad")
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)
    cells = result.obs.loc[labels.index]
    assert ((cells["ploidy"] - labels["facs_ploidy"]).abs() <= 0.6).mean() >= 0.97
    assert homogeneity_score(labels["label"].replace("P", "D"), cells["clone"].cat.codes) >= 0.85
    assert len(result.uns["clones"]) <= 8


def test_normal_tissue_is_one_diploid_clone(real_data, tmp_path):
    result = called(real_data / "scdna" / "tenx_p5847_normal_20kb" / "counts.tsv.gz", tmp_path)
    kept = result.obs["qc_pass"].to_numpy()
    state = result.layers["state"][kept]
    assert len(result.uns["clones"]) == 1
    assert kept.mean() >= 0.85
    assert (state[:, result.var["map"] >= 0.9] >= 0).mean() >= 0.95
    assert (state[state >= 0] == 2).mean() >= 0.995
    assert len(result.uns["events"].query("focal and cell != ''")) / kept.sum() <= 0.05
    deviance = result.uns["denoise"]["heldout_deviance"]
    assert deviance["sctca"] <= min(deviance.values())
    readable = result[kept, ~result.var["masked"]]
    assert explained_by_gc(readable.layers["denoised"], readable.var["gc"]) < 0.05 * explained_by_gc(
        readable.X, readable.var["gc"]
    )


def test_losses_planted_in_normal_tissue_are_found(real_data, tmp_path):
    table = pd.read_csv(real_data / "scdna" / "tenx_p5847_normal_20kb" / "counts.tsv.gz", sep="\t")
    counts, rng = table.drop(columns=BIN_COLUMNS).to_numpy() // 2, np.random.default_rng(0)
    carriers = rng.random(counts.shape[1]) < 1 / 3
    starts, lengths = [600, 1500, 3900, 5000, 6100, 9200, 10_100, 11_300], [15, 20, 30, 40, 55, 75, 110, 150]
    regions = [slice(start, start + length) for start, length in zip(starts, lengths, strict=True)]
    for region in regions:
        counts[region, carriers] = rng.binomial(counts[region, carriers], 0.5)
    table[BIN_COLUMNS].join(pd.DataFrame(counts).add_prefix("c")).to_csv(
        tmp_path / "thinned.csv", index=False
    )

    result = called(tmp_path / "thinned.csv", tmp_path / "out")
    kept = result.obs["qc_pass"].to_numpy()
    assert adjusted_rand_score(carriers[kept], result.obs["clone"].cat.codes[kept]) >= 0.9
    assert sum((result.layers["state"][kept & carriers, region] == 1).mean() > 0.7 for region in regions) >= 7


def test_ovarian_lines_match_published_calls_and_keep_their_subclone(real_data, tmp_path):
    folder = real_data / "scdna" / "peo1_peo4_500kb"
    result = called(folder / "counts.tsv.gz", tmp_path)
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)
    published = pd.read_csv(folder / "published_cn.tsv.gz", sep="\t")
    cells = labels.index[labels["kept_by_scunique"].astype(bool)].intersection(published.columns)
    theirs, ours = published[cells].to_numpy().T, result[cells].layers["state"]
    assert (theirs != ours)[~np.isnan(theirs) & (ours >= 0)].mean() <= 0.03

    clones = result.uns["clones"].set_index("clone")
    peo1 = clones.index.isin(result.obs["clone"][labels["label"] == "PEO1"])
    on_chr15 = result.var.eval("chr == 'chr15' and 30e6 < start < 55e6").to_numpy()
    assert set(np.median(result.varm["clone_state"][on_chr15][:, peo1], axis=0)) == {2, 3}
    # Every cell of PEO1 has several stretches at half copies, as if the line had doubled.
    assert clones["ploidy_ambiguous"].tolist() == peo1.tolist()


def test_one_sorted_mid_s_cell_is_replicating_beside_two_in_g1(real_data, tmp_path):
    result = called(real_data / "scdna" / "rpe1_screpliseq_20kb" / "counts.tsv.gz", tmp_path)
    assert result.obs["is_s_phase"].tolist() == ["MidS" in cell for cell in result.obs_names]
    assert result.obs["ploidy"].between(1.9, 2.1).all()
