import pandas as pd

import karyoflow
from karyoflow.readout.focal import event_name, strongest_focal
from karyoflow.readout.sample import Sample


def test_close_ups_are_of_distinct_peaks_and_troughs(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])
    events = result.uns["events"]
    shoulder = events[:1].assign(event="shoulder", start=600_001, confidence=0.5)
    undone = events[:1].assign(event="undone", chr="chr2", start=1_000_001, end=1_200_000)
    result.uns["events"] = pd.concat([undone, shoulder, events], ignore_index=True)
    sample = Sample(result)
    chosen = strongest_focal(sample)
    assert [(event_name(sample, focal.event), focal.clone, focal.copies) for focal in chosen] == [
        ("ONCO", "B", 40),
        ("CUT", "C", 0),
    ]  # the private event lies within ONCO's picture


def test_private_events_fill_the_places_that_are_left(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])
    result.uns["events"] = result.uns["events"][:0:-1]
    sample = Sample(result)
    names = [event_name(sample, focal.event) for focal in strongest_focal(sample)]
    assert names == ["CUT", "chr1:1.0-1.6 Mb"]
