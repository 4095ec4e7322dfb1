import os
import signal
from contextlib import closing
from functools import partial

import pytest

from karyoflow.errors import KaryoflowError
from karyoflow.runner.child import Child, run_in_child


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
def test_any_end_of_a_job_becomes_a_message_and_the_next_job_runs(job, message, tmp_path):
    with closing(Child()) as child:
        with pytest.raises(KaryoflowError, match=message):
            child.run(job)
        child.run(partial(os.mkdir, tmp_path / "made"))
    assert (tmp_path / "made").is_dir()


def test_one_process_takes_job_after_job_whatever_they_print_and_ends_when_closed(capfd):
    with closing(Child()) as child:
        process = child.start(["json"])
        for _ in range(2):
            child.run(partial(print, "a remark", flush=True))
        assert child.process is process
    assert process.poll() is not None
    assert capfd.readouterr().err.count("a remark") == 2
