import pytest

from runs import karyoflow


def simulate(folder, seed, status=0):
    arguments = ["--cells", 8, "--clones", 1, "--bins", 1000, "--seed", seed]
    return karyoflow("simulate", "-o", folder, *arguments, status=status)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["samplesheet.csv", "counts.tsv.gz", "truth.npz"])
def test_a_users_file_beside_a_simulation_is_spared(tmp_path, name):
    simulate(tmp_path, 0)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert name in simulate(tmp_path, 1, status=1)
    assert contents(tmp_path) == before


def test_a_simulation_replaces_an_earlier_one_only_where_it_differs(tmp_path):
    simulate(tmp_path, 0)
    first, inodes = contents(tmp_path), {name: (tmp_path / name).stat().st_ino for name in contents(tmp_path)}
    simulate(tmp_path, 0)
    assert all((tmp_path / name).stat().st_ino == inodes[name] for name in ("counts.tsv.gz", "truth.npz"))
    simulate(tmp_path, 1)
    assert contents(tmp_path)["counts.tsv.gz"] != first["counts.tsv.gz"]
