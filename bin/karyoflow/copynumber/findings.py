"""Events as rows of the table, in which the steps of one amplicon are one finding."""

from dataclasses import dataclass, replace

from karyoflow.copynumber.confidence import EventPrior
from karyoflow.copynumber.events import Event
from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import FOCAL_BP
from karyoflow.model.thresholds import AMPLIFIED, BROAD_BP


@dataclass(frozen=True)
class Finding:
    """An event, or the steps of an amplicon. The peak has its change, its copy number and its support."""

    first: int  # bin
    last: int  # one past the final bin
    peak: Event
    kind: str

    def row(self, bins: Bins, prior: EventPrior) -> dict[str, object]:
        return {
            "chr": bins.names[bins.contig[self.first]],
            "start": bins.start[self.first],
            "end": bins.end[self.last - 1],
            "kind": self.kind,
            "change": self.peak.change,
            "copy_number": self.peak.copy_number,
            "focal": span_bp(self.peak, bins) <= FOCAL_BP,
            "confidence": prior.confidence(self.peak),
            "peak_start": bins.start[self.peak.first],
            "peak_end": bins.end[self.peak.last - 1],
            "haplotype": self.peak.haplotype,
            "minor_copy_number": self.peak.minor_copy_number,
        }


def span_bp(event: Event, bins: Bins) -> int:
    return int(bins.end[event.last - 1] - bins.start[event.first]) + 1


def kind_of(event: Event, ploidy: float) -> str:
    if not event.change:
        return "imbalance" if event.minor_copy_number else "loh"
    if event.change < 0:
        return "loss" if event.copy_number else "deletion"
    is_amplified = event.change > 1 and event.copy_number > AMPLIFIED * max(ploidy, 2)
    return "amplification" if is_amplified else "gain"


def findings(events: list[Event], ploidy: float, bins: Bins) -> list[Finding]:
    """The events of one branch or cell, which come in the order of the genome."""

    def is_step(event: Event) -> bool:
        """A short gain may be a shoulder. A long one is an event of its own, whatever lies in it."""
        longest = BROAD_BP if kind_of(event, ploidy) == "amplification" else FOCAL_BP
        return event.change > 0 and span_bp(event, bins) <= longest

    chains: list[list[Event]] = []
    for step in filter(is_step, events):
        reach = max(event.last for event in chains[-1]) if chains else -1
        if step.first < reach or (step.first == reach and not bins.opens_contig[step.first]):
            chains[-1].append(step)
        else:
            chains.append([step])

    found, joined = [], set()
    for chain in chains:
        peak = peak_of(chain)
        if len(chain) > 1 and kind_of(peak, ploidy) == "amplification":
            found.append(Finding(chain[0].first, max(step.last for step in chain), peak, "amplification"))
            joined.update(chain)
    found += [Finding(e.first, e.last, e, kind_of(e, ploidy)) for e in events if e not in joined]
    return sorted(found, key=lambda finding: (finding.first, finding.last))


def peak_of(steps: list[Event]) -> Event:
    """The highest step, with the changes of the steps that it stands on added to its own."""
    top = max(steps, key=lambda step: (step.copy_number, step.first - step.last))
    return replace(
        top, change=sum(step.change for step in steps if step.first <= top.first and top.last <= step.last)
    )
