"""What a run may write to its output folder, and what it finds there."""

from dataclasses import asdict
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.runner.ledger import Ledger
from karyoflow.runner.superseded import EDITED
from karyoflow.store.bins import read_bins
from karyoflow.store.outdir import refuse_foreign, refuse_replacing, report_outputs, sample_outputs
from karyoflow.store.outputs import BINS, COHORT_FILES, REPORT, SAMPLE_FILES
from karyoflow.store.plan import Plan


def results_in(ledger: Ledger) -> list[Path]:
    """The samples' files and the report that lie in the output folder, under either scheduler."""
    outdir = ledger.outdir
    found = [path for folder in sorted(outdir.glob("*/")) for path in sample_outputs(folder, folder.name)]
    found += report_outputs(outdir)
    recorded = [path for path, is_intact in ledger.published().items() if is_intact and path != outdir / BINS]
    return list(dict.fromkeys(found + recorded))


def bins_in(outdir: Path) -> list[Path]:
    try:
        read_bins(outdir / BINS)
    except InputError:
        return []
    return [outdir / BINS]


def reuses_own_bins(outdir: Path, options: Options) -> bool:
    """Whether `--bins` is the output folder's own file, and no option would change it."""
    is_changed = options.fasta or options.gc or options.mappability or options.blacklist
    return options.bins is not None and not is_changed and options.bins.resolve() == (outdir / BINS).resolve()


def check_outputs(input: Path, plan: Plan, ledger: Ledger, options: Options) -> None:
    """Refuse a run that would move or replace an input, or a file that karyoflow did not write."""
    outdir, names = ledger.outdir, [sample["name"] for sample in plan["samples"]]
    coming = [outdir / BINS] * bool(plan["header"])
    if options.reaches("report"):
        coming += [outdir / name for name in (REPORT, *COHORT_FILES.values())]
    if options.reaches("assemble"):
        coming += [outdir / name / f"{name}.{kind}" for name in names for kind in SAMPLE_FILES]
    earlier = results_in(ledger) + bins_in(outdir)

    files = [origin for sample in plan["samples"] for origin in sample["files"]]
    files += [sample["snps"] for sample in plan["samples"] if "snps" in sample]
    files += [origin for batch in plan["batches"] for origin in batch["files"]]
    inputs = [
        input,
        *map(Path, files),
        *(value for value in asdict(options).values() if isinstance(value, Path)),
        *(options.normals or ()),
    ]
    if reuses_own_bins(outdir, options):
        inputs = [path for path in inputs if path != options.bins]
    shelved = [copy for path in coming for copy in ledger.superseded.copies_of(path)]
    if options.curated and options.curated.resolve() in map(Path.resolve, coming + earlier + shelved):
        raise InputError(
            f"--curated {options.curated} is one of the outputs, which this run would replace. Copy it to "
            "another name, such as curated.tsv, and give that."
        )
    refuse_replacing(inputs, coming + earlier + shelved)
    refuse_foreign(coming, ours=earlier)


def set_aside_results(ledger: Ledger, with_bins: bool) -> None:
    earlier = results_in(ledger) + bins_in(ledger.outdir) * with_bins
    is_intact = ledger.published()
    edited = [path for path in earlier if not is_intact.get(path, True)]
    ledger.superseded.set_aside(edited, EDITED)
    ledger.superseded.set_aside(path for path in earlier if path not in edited)
