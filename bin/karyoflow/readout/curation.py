"""What a person decided with `--curated`, in sentences."""

from typing import Any

from karyoflow.readout.evidence import count_of
from karyoflow.readout.sample import Sample
from karyoflow.store.names import split_names


def decision_sentences(sample: Sample) -> list[str]:
    """None for a result that nobody curated."""
    if "curation" not in sample.uns:
        return []
    return [_sentence(decision) for decision in sample.uns["curation"]["decisions"].itertuples()]


def _sentence(decision: Any) -> str:
    cells, clone, before = count_of(decision.cells, "cell"), decision.clone, split_names(decision.before)
    origin = f"clone {before[0]}" if before else "no clone"
    match decision.kind:
        case "excluded":
            return f"Excluded {cells} of {origin}."
        case "merged":
            return f"Merged clones {', '.join(before[:-1])} and {before[-1]} into clone {clone} ({cells})."
        case "renamed":
            return f"Renamed {origin} to {clone}."
        case "moved":
            return f"Moved {cells} from {origin} to {f'clone {clone}' if clone else 'no clone'}."
    of = f"clone {clone} ({cells})" if clone else f"{cells} of no clone"
    return f"Set the ploidy of {of} to {decision.ploidy:g}."
