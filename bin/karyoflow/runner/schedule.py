"""The order of the steps, and what becomes of a sample that fails in one."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from karyoflow.environment import ensure_home, limit_threads
from karyoflow.errors import EXPECTED, describe
from karyoflow.options import Options
from karyoflow.progress import log, track
from karyoflow.runner.child import Child, run_in_child
from karyoflow.runner.ledger import Ledger
from karyoflow.runner.outputs import bins_in, check_outputs, results_in, reuses_own_bins, set_aside_results
from karyoflow.steps import PART_STEPS, STEPS
from karyoflow.store.outputs import BINS, REPORT, RESULT
from karyoflow.store.plan import Batch, Plan, PlannedSample, local_files

THREADS_PER_BATCH = 4  # Counting gains little from more, so further CPUs take other batches.
NETWORK_STEPS = ("denoise", "cluster")


@dataclass
class Outcome:
    """What a run left behind. A sample that failed after `assemble` has a result as well as a failure."""

    results: dict[str, Path] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    report: Path | None = None
    summaries: dict[str, str] = field(default_factory=dict)  # by sample: its verdict, cells and clones


def run(input: Path, outdir: Path, options: Options, child: Child | None = None) -> Outcome:
    """Run every stage up to `options.until`. Raises only for faults that concern all samples.

    A process that will not run again may give a `child` for the networks, and so never load PyTorch itself.
    """
    ensure_home()
    limit_threads(options)
    ledger = Ledger(outdir)
    with ledger.locked(), closing(child or Child()) as helper:
        plan = perform("plan", input, ledger.work / "plan.json", options)
        check_outputs(input, plan, ledger, options)
        steps = steps_for_child(options, len(plan["samples"]), is_offered=child is not None)
        return Scheduler(plan, ledger, options, helper, steps).run()


def module_of(step: str) -> str:
    return f"karyoflow.stages.{step}"


def perform(step: str, *arguments: Any, **keywords: Any) -> Any:
    """Call a step by name. Its libraries load now, so a step that is reused costs nothing."""
    return getattr(import_module(module_of(step)), step)(*arguments, **keywords)


def load(*steps: str) -> None:
    for step in steps:
        import_module(module_of(step))


def steps_for_child(options: Options, samples: int, is_offered: bool) -> list[str]:
    """Several samples must survive each other. For one, a second CPU loads PyTorch ahead of time."""
    saves_time = is_offered and options.cpus > 1 and "torch" not in sys.modules
    steps = PART_STEPS[1:] if samples > 1 else NETWORK_STEPS if saves_time else ()
    return list(filter(options.reaches, steps))


def load_ahead(child: Child, steps: list[str]) -> None:
    if steps:
        child.start(list(map(module_of, steps)))


class Scheduler:
    def __init__(
        self, plan: Plan, ledger: Ledger, options: Options, child: Child, child_steps: list[str]
    ) -> None:
        self.plan, self.ledger, self.options = plan, ledger, options
        self.child, self.child_steps = child, child_steps
        self.bins = ledger.outdir / BINS
        self.outcome = Outcome()
        self.sites: dict[str, Path] = {}  # by sample, for those whose reads are counted at SNPs

    def run(self) -> Outcome:
        if self.plan["header"] and not reuses_own_bins(self.ledger.outdir, self.options):
            self.make_bins(Path(self.plan["header"]))
        set_aside_results(self.ledger, with_bins=not self.plan["header"])
        if self.options.reaches("count"):
            for sample in self.plan["samples"]:
                self.make_sites(sample)
            self.count_batches()
        if self.options.reaches("assemble"):
            for sample in self.plan["samples"]:
                if sample["name"] not in self.outcome.failures:
                    self.analyse(sample)
        if self.options.reaches("report"):
            self.report()
        superseded = self.ledger.superseded
        superseded.drop_replaced(results_in(self.ledger) + bins_in(self.ledger.outdir))
        if superseded.folder.exists():
            log.warning("Earlier outputs that this run did not replace are in %s.", superseded.folder)
        return self.outcome

    def make_bins(self, header: Path) -> None:
        def write(folder: Path) -> None:
            perform("bins", header, folder / self.bins.name, self.options)

        self.announced("bins", [header, self.options.read_by("bins")], write, self.ledger.outdir)

    def make_sites(self, sample: PlannedSample) -> None:
        vcf = Path(sample["snps"]) if "snps" in sample else self.options.snps
        if vcf and sample["batches"]:
            name = f"snps/{sample['id']}"
            sites = self.sites[sample["name"]] = self.ledger.work / name / "sites.npz"
            inputs = [vcf, self.bins, self.options.read_by("snps")]
            with self.failing(sample["name"]):
                self.announced(name, inputs, lambda _: perform("snps", vcf, self.bins, sites, self.options))

    def count_batches(self) -> None:
        batches = [batch for batch in self.plan["batches"] if batch["sample"] not in self.outcome.failures]
        workers = max(1, min(len(batches), self.options.cpus // THREADS_PER_BATCH))
        options = replace(self.options, threads=self.options.cpus // workers)

        def count(batch: Batch) -> bool:
            sites, out = self.sites.get(batch["sample"]), self.counts_of(batch["id"])
            job = partial(perform, "count", batch, self.bins, out, options, sites=sites)
            files = [Path(origin) for origin in batch["files"] + batch["indexes"]]
            inputs = [self.plan["code"]["count"], batch, files, self.bins, options.read_by("count")]
            inputs += [sites, options.fasta if batch.get("needs_reference") else None]
            with self.failing(batch["sample"]):
                return self.ledger.step(
                    f"count/{batch['id']}", inputs, lambda _: run_in_child(job) if workers > 1 else job()
                )
            return True

        with ThreadPoolExecutor(workers) as pool:
            counted = pool.map(count, batches) if workers > 1 else map(count, batches)
            reused = list(track(counted, "count", len(batches))).count(False)
        if batches:
            log.info("count: %d of %d batches reused", reused, len(batches))

    def counts_of(self, batch_id: str) -> Path:
        return self.ledger.work / "count" / batch_id / f"{batch_id}.npz"

    def analyse(self, sample: PlannedSample) -> None:
        """Take a sample as far as it goes, and export what there is."""
        parts: list[Path] = []
        with self.failing(sample["name"]):
            counts = [self.counts_of(batch_id) for batch_id in sample["batches"]]
            bins, sites = self.bins if counts else None, self.sites.get(sample["name"])
            parts.append(self.make_part("assemble", sample, sample, bins, counts, sites=sites))
            rows = self.plan.get("curation", {}).get(sample["id"])
            for step in filter(self.options.reaches, PART_STEPS[1:]):
                curation = {"rows": rows} if rows and step == "call" else {}
                parts.append(self.make_part(step, sample, parts.copy(), **curation))
        if parts:
            with self.failing(sample["name"]):
                self.export(sample, parts)

    def make_part(self, step: str, sample: PlannedSample, *inputs: Any, **keywords: Any) -> Path:
        name = f"{step}/{sample['id']}"
        part = self.ledger.work / name / f"{step}.h5"
        job = partial(perform, step, *inputs, part, replace(self.options, curated=None), **keywords)
        files = [*local_files(sample, None), *map(Path, sample.get("allele_files", []))]
        read = [inputs, keywords, files, self.options.read_by(step)]
        if step in self.child_steps:
            job = partial(self.child.run, job, meanwhile=partial(load, "call", "export", "report"))
        self.announced(name, read, lambda _: job())
        if self.child_steps[-1:] == [step] and sample is self.plan["samples"][-1]:
            self.child.close()  # Its memory is free for what follows.
        return part

    def export(self, sample: PlannedSample, parts: list[Path]) -> None:
        name, write = sample["name"], partial(perform, "export", parts)
        into, summary = self.ledger.outdir / name, self.ledger.work / "export" / f"{sample['id']}.txt"
        # The result records every option, and of the curated table only its name.
        recorded = asdict(replace(self.options, threads=None))
        inputs = [parts, recorded | {"curated": self.options.curated and self.options.curated.name}]
        self.announced(
            f"export/{sample['id']}", inputs, lambda folder: write(folder, self.options, summary), into
        )
        self.outcome.results[name] = into / f"{name}.{RESULT}"
        self.outcome.summaries[name] = summary.read_text(encoding="utf-8").strip()

    def report(self) -> None:
        results, failures = list(self.outcome.results.values()), self.outcome.failures

        def write(folder: Path) -> None:
            perform("report", results, folder, self.options, failures, published=True)

        self.announced(
            "report", [results, failures, self.options.read_by("report")], write, self.ledger.outdir
        )
        self.outcome.report = self.ledger.outdir / REPORT

    def announced(
        self, name: str, inputs: Any, write: Callable[[Path], None], into: Path | None = None
    ) -> None:
        """A step of the ledger, with a line in the log."""
        step = name.partition("/")[0]

        def announce_and_write(folder: Path) -> None:
            log.info("%s: running", name)
            if step in STEPS[: STEPS.index(NETWORK_STEPS[0])]:
                load_ahead(self.child, self.child_steps)
            write(folder)

        if not self.ledger.step(name, [self.plan["code"][step], inputs], announce_and_write, into):
            log.info("%s: reused", name)

    @contextmanager
    def failing(self, sample: str) -> Iterator[None]:
        """Charge any failure of the block to `sample`, and carry on. Only a bug shows a traceback."""
        try:
            yield
        except Exception as error:
            log.error("%s: %s", sample, describe(error), exc_info=not isinstance(error, EXPECTED))
            earlier = self.outcome.failures.get(sample, "")
            self.outcome.failures[sample] = f"{earlier}\n{describe(error)}".strip()
