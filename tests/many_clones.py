"""The planted result, redivided into more clones than a page can show at a glance."""

from string import ascii_uppercase

import numpy as np
import pandas as pd


def with_25_clones(result):
    """The planted cells on hg38, in the clones A to Y. Each clone but A has three small gains of its own."""
    names, good = list(ascii_uppercase[:25]), result.obs["qc_pass"].to_numpy()
    result.obs["clone"] = pd.Categorical(np.where(good, np.resize(names, len(good)), None))
    result.obs["library"] = "only"
    result.varm["clone_state"] = result.varm["clone_state"][:, [0] * len(names)]
    sizes = result.obs["clone"].value_counts()
    shared = [
        ("chr1", 2_300_001, 4_000_000, "amplification", 7, 9, ",".join(names[1:])),
        ("chr2", 1, 1_000_000, "deletion", -2, 0, "B,H"),
        ("chr2", 2_000_001, 3_000_000, "loss", -1, 1, "B,H,Y"),
        ("chrX", 1, 2_000_000, "gain", 1, 2, "C"),
    ]
    own = [
        ("chr1", start, start + 99_999, "gain", 1, 3, name)
        for name in names[1:]
        for start in (1, 200_001, 400_001)
    ]
    events = pd.DataFrame(
        shared + own, columns=["chr", "start", "end", "kind", "change", "copy_number", "clones"]
    )
    result.uns |= {
        "sample": "many",
        "input": {"genome": "hg38"},
        "clones": result.uns["clones"]
        .iloc[[1] * len(names)]
        .assign(clone=names, cells=sizes[names].to_numpy())
        .reset_index(drop=True),
        "tree": pd.DataFrame(
            {
                "node": ["normal", *names],
                "parent": ["", *["normal"] * len(names)],
                "events": 3,
                "doubled": False,
            }
        ),
        "events": events.assign(
            event=[f"E{row + 1}" for row in events.index],
            focal=False,
            branch="",
            cell="",
            cells=3,
            confidence=1.0,
        ),
    }
    del result.uns["genes"]
    return result
