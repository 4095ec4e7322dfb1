"""`karyoflow run`: the steps in order on one machine, reusing those that finished before."""

from karyoflow.runner.schedule import Outcome, run

__all__ = ["Outcome", "run"]
