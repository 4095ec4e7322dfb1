import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets."""
    folder = os.environ.get("KARYOFLOW_TEST_DATA")
    if not folder:
        pytest.skip("KARYOFLOW_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def planted_result(tmp_path_factory):
    """A small sample with known calls: its parts, and their exports in the folder of `.result`."""
    from planted_result import plant

    from karyoflow.options import Options
    from karyoflow.stages.export import export

    planted = plant(tmp_path_factory.mktemp("planted"))
    export(planted.parts, planted.result.parent, Options(genes=planted.genes))
    return planted
