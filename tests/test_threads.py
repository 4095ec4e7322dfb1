"""The same input and seed give the same bits on any number of threads."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

import karyoflow
from karyoflow.sctca.settings import PRESETS
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.stages.cluster_rna import cluster_rna
from karyoflow.threads import single_threaded_libraries

THREADS = (1, 2, 5)


@contextmanager
def libraries_on(threads):
    """As in a process that was started with OMP_NUM_THREADS at `threads`."""
    before = torch.get_num_threads()
    with threadpool_limits(threads):
        torch.set_num_threads(threads)
        yield
    torch.set_num_threads(before)


def contents(path):
    """The bytes of every array in an HDF5 file, but for the record of the options."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("uns/karyoflow"):
            values = np.asarray(item[()])
            found[name] = values.tolist() if values.dtype == object else values.tobytes()

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def differences(first, *others):
    return {name for other in others for name in first | other if first.get(name) != other.get(name)}


def test_a_tumour_gives_the_same_result(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    bins = draw_bins({f"chr{number}": 100_000_000 for number in (1, 2, 3)}, 200_000, rng)
    events = [PlantedEvent("chr1", 0, 40_000_000, 3), PlantedEvent("chr2", 0, 30_000_000, 1)]
    copies = np.repeat([plant(bins, events[:number]) for number in range(3)], 16, axis=0)
    anndata.AnnData(draw_counts(copies, bins, 50, rng), var=bins.table()).write_h5ad(tmp_path / "t.h5ad")

    # With epochs, the trained weights are always kept. The batch fills three shards, so their order matters.
    monkeypatch.setitem(PRESETS, "default", replace(PRESETS["default"], epochs=6, batch=96))
    monkeypatch.setattr("karyoflow.runner.schedule.limit_threads", lambda _: None)  # it outlasts the test
    results = []
    for threads in THREADS:
        options = karyoflow.Options(threads=threads, device="cpu", until="call")
        with libraries_on(threads):
            outcome = karyoflow.run(tmp_path / "t.h5ad", tmp_path / str(threads), options)
        results.append(contents(outcome.results["t"]))
    assert {"layers/denoised", "layers/copy", "obsm/X_sctca", "obsm/X_scdasfk"} <= set(results[0])
    assert not differences(*results)


def test_expression_gives_the_same_result(tmp_path):
    rng = np.random.default_rng(0)
    levels = rng.lognormal(1, 1, (3, 1500)).repeat(50, axis=0)
    pd.DataFrame(rng.poisson(levels).T).add_prefix("cell").to_csv(tmp_path / "genes.csv")
    for threads in THREADS:
        options = karyoflow.Options(threads=threads, device="cpu")
        with libraries_on(threads):
            cluster_rna(tmp_path / "genes.csv", tmp_path / f"{threads}.h5ad", options)
    assert not differences(*(contents(tmp_path / f"{threads}.h5ad") for threads in THREADS))


def test_the_callers_settings_come_back_even_after_a_failure(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    environment = dict(os.environ)
    with libraries_on(3):
        with pytest.raises(ZeroDivisionError), single_threaded_libraries():
            raise ZeroDivisionError
        assert {torch.get_num_threads(), *(library["num_threads"] for library in threadpool_info())} == {3}
    assert dict(os.environ) == environment


LATE_LIBRARY_AND_WORKER = """
import json, numpy, sklearn.cluster
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from karyoflow.threads import single_threaded_libraries

def counts():
    return [torch.get_num_threads(), *(library["num_threads"] for library in threadpool_info())]

with single_threaded_libraries(), ThreadPoolExecutor(1) as pool:
    import torch
    within = counts() + pool.submit(counts).result()
print(json.dumps([within, torch.get_num_threads()]))
"""


def test_a_library_that_loads_later_and_a_worker_thread_are_held_too():
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2", "MKL_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", LATE_LIBRARY_AND_WORKER], env=environment)
    within, afterwards = json.loads(printed)
    assert (set(within), afterwards) == ({1}, 2)
