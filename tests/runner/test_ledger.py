import os
import subprocess
import sys

import pytest

from karyoflow.errors import KaryoflowError
from karyoflow.runner.ledger import Ledger


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "out")


def writing(**texts):
    def write(folder):
        for name, text in texts.items():
            (folder / name).write_text(text)

    return write


def interrupted(folder):
    (folder / "checkpoint").write_text("half")
    raise KeyboardInterrupt


def test_a_step_runs_again_only_when_an_input_changes(ledger, tmp_path):
    source = tmp_path / "source"
    source.write_text("one")
    ran = [ledger.step("step", [source, {"seed": seed}], writing(a="1")) for seed in (0, 0, 1, 1)]
    assert ran == [True, False, True, False]
    source.write_text("two")
    os.utime(source, ns=(0, 0))  # as when an older copy is restored
    assert ledger.step("step", [source, {"seed": 1}], writing(a="1"))


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 1)])
def test_a_damaged_output_is_made_again(ledger, damage):
    ledger.step("step", [], writing(a="whole"), ledger.outdir)
    damage(ledger.outdir / "a")
    ledger.step("step", [], writing(a="whole"), ledger.outdir)
    assert (ledger.outdir / "a").read_text() == "whole"


@pytest.mark.parametrize(("seed", "kept"), [(0, True), (1, False)])
def test_a_checkpoint_is_kept_only_for_the_same_inputs(ledger, seed, kept):
    with pytest.raises(KeyboardInterrupt):
        ledger.step("step", 0, interrupted)
    assert ledger.step("step", seed, writing(a="1"))
    assert (ledger.work / "step" / "checkpoint").exists() == kept


def test_an_output_that_comes_out_equal_does_not_repeat_later_steps(ledger):
    ran = []
    for option, text in enumerate(["same", "same", "other"]):
        ledger.step("first", option, writing(a=text), ledger.outdir)
        ran.append(ledger.step("second", ledger.outdir / "a", writing(b="1")))
    assert ran == [True, False, True]


def test_a_moved_folder_still_resumes(ledger, tmp_path):
    def steps(ledger):
        first = ledger.step("first", [], writing(a="1"))
        return first, ledger.step("second", ledger.work / "first" / "a", writing(b="1"), ledger.outdir)

    steps(ledger)
    assert steps(Ledger(ledger.outdir.rename(tmp_path / "moved"))) == (False, False)


def test_two_runs_cannot_share_a_folder(ledger):
    hold = "import sys, pathlib, karyoflow.runner.ledger as l\n"
    hold += "with l.Ledger(pathlib.Path(sys.argv[1])).locked(): print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, ledger.outdir]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(KaryoflowError, match="Another run"), ledger.locked():
            pass
