"""The tables of a cohort."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import pandas as pd

from karyoflow.readout.cohort.drivers import driver_table
from karyoflow.readout.cohort.frequencies import frequency_table
from karyoflow.readout.cohort.member import Member


class Cohort(NamedTuple):
    """Each is named like its file."""

    frequencies: pd.DataFrame
    drivers: pd.DataFrame
    error_rates: pd.DataFrame

    @classmethod
    def of(cls, members: Mapping[str, Member]) -> Self:
        return cls(
            frequency_table([member.landscape for member in members.values()]),
            driver_table({name: member.drivers for name, member in members.items()}),
            stacked({name: member.rates for name, member in members.items()}),
        )


def stacked(by_sample: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The samples' tables one below the other, with their names in a first column."""
    return pd.concat(by_sample, names=["sample"]).reset_index("sample").reset_index(drop=True)
