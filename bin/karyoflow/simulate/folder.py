"""A folder of simulated files, in which only what an earlier simulation wrote may be replaced."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.store.atomic import atomic
from karyoflow.store.outdir import refuse_foreign

CHECKSUMS = ".simulated.sha256"  # It lists what was simulated here, as `sha256sum` would.


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def simulated_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder to write in, whose files then move to `folder`.

    None moves if one would replace a file that a user wrote or edited. A file that is there already with the
    same content stays, so that a run on it resumes.
    """
    refuse_foreign([folder / CHECKSUMS], ours=[folder / CHECKSUMS])
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".simulating-", dir=folder) as scratch:
        yield (drafts := Path(scratch))
        new = {path.relative_to(drafts): checksum(path) for path in drafts.rglob("*") if path.is_file()}
        present = {name: checksum(folder / name) for name in new if (folder / name).is_file()}
        listed = (folder / CHECKSUMS).read_text() if (folder / CHECKSUMS).exists() else ""
        known = {(Path(name), digest) for digest, name in re.findall(r"(\w+)  (.+)", listed)} | new.items()
        ours = {name for name, _ in present.items() & known}
        if foreign := [str(folder / name) for name in sorted(present.keys() - ours)]:
            raise InputError(
                f"{some(foreign)} would be overwritten. Only files that {CHECKSUMS} lists, "
                "and that are unchanged since, are replaced. Move them, or write somewhere else."
            )
        refuse_foreign([folder / name for name in new], ours=[folder / name for name in ours])

        # The list keeps the earlier checksums, in case this is interrupted while the files move.
        with atomic(folder / CHECKSUMS) as draft:
            draft.write_text("".join(f"{digest}  {name}\n" for name, digest in sorted(known)))
        for name, _ in new.items() - present.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (drafts / name).replace(folder / name)
