"""The file from which an interrupted training resumes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from karyoflow.store.atomic import atomic


@dataclass(frozen=True)
class CheckpointFile:
    path: Path

    def load(self) -> dict[str, Any] | None:
        return torch.load(self.path, map_location="cpu") if self.path.exists() else None

    def save(self, state: dict[str, Any]) -> None:
        with atomic(self.path) as draft, draft.open("wb") as file:
            torch.save(state, file)
