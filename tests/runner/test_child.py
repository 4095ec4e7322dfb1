import os
import signal
from functools import partial

import pytest

from karyoflow.errors import KaryoflowError
from karyoflow.runner.child import run_in_child


def test_a_job_runs(tmp_path):
    run_in_child(partial(os.mkdir, tmp_path / "made"))
    assert (tmp_path / "made").is_dir()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (partial(os.stat, "/no/such/fïle"), "No such file or directory: '/no/such/fïle'"),
        (partial(signal.raise_signal, signal.SIGKILL), "memory ran out"),
        (partial(int, "a bug"), "crashed with status 1"),
    ],
)
def test_any_end_of_a_job_becomes_a_message(job, message):
    with pytest.raises(KaryoflowError, match=message):
        run_in_child(job)
