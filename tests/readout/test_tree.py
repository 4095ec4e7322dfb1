import pytest

import karyoflow
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import nearest_without


@pytest.mark.parametrize(("carriers", "nearest"), [("C", "B"), ("BC", "A"), ("ABC", "")])
def test_a_clone_is_compared_with_its_sister_unless_she_has_the_event_too(planted_result, carriers, nearest):
    sample = Sample(karyoflow.read_result(planted_result.result, layers=[]))
    assert nearest_without(sample, "C", list(carriers)) == nearest
