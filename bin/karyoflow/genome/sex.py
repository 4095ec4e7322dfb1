"""Sex chromosomes. Each has a role: X or Z if both sexes have it, Y or W if only one does."""

from collections.abc import Callable, Collection, Iterable

from karyoflow.genome.contigs import bare

SHARED_ROLES, SINGLE_SEX_ROLES = "XZ", "YW"
NO_SEX_CONTIGS = "none"

SexContigs = dict[str, list[str]]  # by role


def assumed_sex_contigs(
    contigs: Iterable[str], genome: Collection[str], chromosome: Callable[[str], str] = bare
) -> SexContigs:
    """The `contigs` named X and Y, or Z and W, unless the `genome` uses those letters for counting.

    Yeast has an X between IX and XI, and a genome with X and Z alike has lettered linkage groups.
    """
    names = set(map(chromosome, genome))
    if not names.isdisjoint({"IX", "XI"}) or {"X", "Z"} <= names:
        return {}
    roles = {contig: chromosome(contig) for contig in contigs}
    return by_role({contig: role for contig, role in roles.items() if role in {"X", "Y", "Z", "W"}})


def named_sex_contigs(contigs: list[str], chromosome: Callable[[str], str] = bare) -> SexContigs:
    """The roles of the contigs that a user names. Unless its name says otherwise, the first is an X."""
    roles = {}
    for place, contig in enumerate(contigs):
        letter = chromosome(contig).rstrip("0123456789")
        roles[contig] = letter if letter in {"X", "Y", "Z", "W"} else "Y" if place else "X"
    return by_role(roles)


def by_role(roles: dict[str, str]) -> SexContigs:
    return {
        role: [contig for contig in roles if roles[contig] == role] for role in sorted(set(roles.values()))
    }


def donor_label(sex: str, sex_contigs: SexContigs) -> str:
    """The caller takes a donor with one X or Z for male. With Z and W, as in birds, that is the female."""
    has_z_and_w = not sex_contigs.keys().isdisjoint("ZW")
    return {"male": "female", "female": "male"}.get(sex, sex) if has_z_and_w else sex
