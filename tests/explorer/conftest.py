import pytest

import karyoflow
from exploring import Explorer
from karyoflow.explorer.page import write_explorer
from karyoflow.readout.sample import Sample


@pytest.fixture(scope="module")
def planted_page(open_page, planted_alleles):
    page = open_page(
        planted_alleles.result.with_suffix(".explorer.html"), viewport={"width": 1280, "height": 1000}
    )
    return Explorer(page)


@pytest.fixture
def explorer(planted_page):
    """The planted sample with alleles, at its first view."""
    return planted_page.show()


@pytest.fixture(scope="module")
def explore(open_page, tmp_path_factory):
    """Writes and opens the explorer of a result in memory."""

    def write_and_open(result, **settings):
        path = tmp_path_factory.mktemp("explorer") / "sample.explorer.html"
        write_explorer(Sample(result), path)
        return Explorer(open_page(path, **settings))

    return write_and_open


@pytest.fixture
def result(planted_alleles):
    return karyoflow.read_result(planted_alleles.result)
