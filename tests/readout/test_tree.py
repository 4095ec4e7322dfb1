import pytest

import karyoflow
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import nearest_without


@pytest.mark.parametrize(("carriers", "nearest"), [("C", "B"), ("BC", "A"), ("ABC", "")])
def test_a_clone_is_compared_with_its_sister_unless_she_has_the_event_too(planted_result, carriers, nearest):
    sample = Sample(karyoflow.read_result(planted_result.result, layers=[]))
    assert nearest_without(sample, "C", list(carriers)) == nearest


def test_of_equally_related_clones_the_sister_is_the_fewest_events_away(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])
    result.uns["tree"] = (
        result.uns["tree"].query("node != 'node1'").assign(parent=["", *3 * ["normal"]], events=[0, 9, 1, 2])
    )
    assert nearest_without(Sample(result), "C", ["C"]) == "B"
