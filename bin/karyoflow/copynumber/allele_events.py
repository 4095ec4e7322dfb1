"""What alleles add to the events of a branch or a cell: which haplotype changed, and copy-neutral events."""

from dataclasses import dataclass, replace

import numpy as np

from karyoflow.alleles.haplotypes import Haplotypes, neutral_shift
from karyoflow.copynumber.events import Event, intervals
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import weighted_median
from karyoflow.store.schema import NO_CALL


@dataclass(frozen=True)
class Departure:
    """The copies of both haplotypes before and after a branch, each (2, segments)."""

    segments: Segments
    before: np.ndarray
    after: np.ndarray
    carriers: Haplotypes  # the clones below the branch, or the cell
    source: np.ndarray | None = None  # A segment's shift counts only if this one has the like.

    def described(self, event: Event) -> Event:
        """With its haplotype and minor copy number, if they are called over most of it."""
        inside = slice(*np.searchsorted(self.segments.starts, [event.first, event.last]))
        lengths, change = self.segments.lengths[inside], (self.after - self.before)[:, inside]
        windows = self.carriers.within(event.first, event.last)
        is_called, is_oriented = (
            np.average(flags[:, windows].any(axis=0), weights=self.carriers.windows.lengths[windows]) > 0.5
            for flags in (self.carriers.is_called, self.carriers.is_oriented)
        )
        if not is_called:
            return event
        a, b = weighted_median(change * (np.sign(event.change) or -1), lengths) > 0
        minor = int(weighted_median(self.after[:, inside].min(0), lengths))
        return replace(
            event, haplotype="AB"[int(b)] if is_oriented and a != b else "", minor_copy_number=minor
        )

    def neutral_events(self) -> list[Event]:
        """Where one haplotype took the place of the other."""
        shift = neutral_shift(self.after - self.before)
        if self.source is not None:
            shift *= shift * shift[self.source] > 0
        edges = np.append(self.segments.starts, len(self.segments.grid))
        # The size of a shift follows the gains and losses within it, which are events of their own.
        kind, events = np.sign(shift) * (1 + (self.after.min(0) == 0)), []
        for first, last, _ in intervals(kind, self.segments.opens_contig, self.segments.lengths):
            if (shifted := first + np.flatnonzero(shift[first:last])).size:
                sizes = np.array([self.after.sum(0), shift])[:, shifted]
                copies, step = map(int, weighted_median(sizes, self.segments.lengths[shifted]))
                support = self.carriers.support(self.carriers.within(edges[first], edges[last]), step)
                events.append(self.described(Event(edges[first], edges[last], 0, copies, support)))
        return [event for event in events if event.minor_copy_number != NO_CALL]

    def with_alleles(self, events: list[Event]) -> list[Event]:
        """The `events` of total copy number and the copy-neutral ones, in the order of the genome."""
        return sorted([*map(self.described, events), *self.neutral_events()], key=lambda e: (e.first, e.last))
