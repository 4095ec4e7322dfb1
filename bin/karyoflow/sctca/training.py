"""Training of scTCA: checked on the hidden entries, and resumable."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from karyoflow.adam import Adam
from karyoflow.errors import KaryoflowError
from karyoflow.model.coverage import Sums
from karyoflow.progress import log, track
from karyoflow.sctca.holdout import deviance
from karyoflow.sctca.network import Network
from karyoflow.sctca.schedule import draw_schedule

STEPS_PER_CHECK = 30
CHECKED_CELLS = 500
ACTIVATION_BYTES = 150  # The backward pass keeps this much per channel and token of a cell.
CPU_BYTES = 2e9  # Activations may take this much on a CPU, and half of the memory of a GPU.
SHARD_BYTES = 30e6  # A CPU thread takes cells with about these activations. Less is mostly Python's overhead.
PREDICTED_AT_ONCE = 64  # More cells leave the processor's cache.


class Diverged(KaryoflowError):
    """The network's output is no longer finite."""


class Checkpoint(Protocol):
    """Somewhere to keep the state of a training."""

    def load(self) -> dict[str, Any] | None: ...

    def save(self, state: dict[str, Any]) -> None: ...


@dataclass(frozen=True)
class Tokens:
    visible: Sums  # (cells, folds, tokens)
    hidden: Sums  # (cells, tokens)
    groups: np.ndarray  # (cells,) by which batches favour rare cells


def added(first: Sequence[Tensor], second: Sequence[Tensor]) -> Sequence[Tensor]:
    return list(map(torch.add, first, second, strict=True))


class SctcaTrainer:
    """Holds the data and the whole schedule on the device, so that a step never waits for the host.

    Cells pass the network in shards. On a CPU, `threads` work on several at once. The shards' bounds and the
    order in which their gradients are added do not depend on `threads`, so neither does the result.
    """

    def __init__(
        self, network: Network, tokens: Tokens, seed: int, device: torch.device, threads: int = 1
    ) -> None:
        self.network, self.tokens, self.device = network.to(device), tokens, device
        self.data = torch.from_numpy(np.stack([tokens.visible.observed, tokens.visible.expected])).to(device)
        settings, length, on_gpu = network.settings, self.data.shape[-1], device.type == "cuda"
        self.schedule = draw_schedule(tokens.groups, length, settings, seed, device)
        self.step = torch.zeros(1, dtype=torch.long, device=device)
        self.optimiser = Adam(network.parameters(), settings.rate, (0.9, 0.98))
        cell_bytes = ACTIVATION_BYTES * settings.channels * length
        shard_bytes = torch.cuda.get_device_properties(device).total_memory / 2 if on_gpu else SHARD_BYTES
        self.shard_cells = max(1, int(shard_bytes / cell_bytes))
        shards_that_fit = int(CPU_BYTES / (self.shard_cells * cell_bytes))
        workers = 1 if on_gpu else min(threads, shards_that_fit)
        self.pool = ThreadPoolExecutor(workers) if workers > 1 else None

    def over_shards[Result](
        self, work: Callable[[Tensor], Result], shards: Sequence[Tensor]
    ) -> Iterator[Result]:
        """The result of `work` on each shard, in the shards' order."""
        return self.pool.map(work, shards) if self.pool else map(work, shards)

    @torch.backends.cudnn.flags(enabled=True, deterministic=True)
    def train(self, checkpoint: Checkpoint | None = None) -> int:
        """Train, leave the best weights in the network, and return the number of steps taken."""
        state, fixed = self.starting_state(checkpoint), bool(self.network.settings.epochs)
        history, steps = state["history"], range(state["step"] + 1, len(self.schedule.rates) + 1)
        descend = self.stepper() if steps else self.descend
        for step in track(steps, "Training scTCA", len(steps)):
            descend()
            if step % STEPS_PER_CHECK == 0 or step == steps[-1]:
                history.append(self.hidden_deviance())
                state |= {"step": step, "optimiser": self.optimiser.state}
                if fixed or history[-1] == min(history):
                    state["best"] = deepcopy(self.network.state_dict())
                if checkpoint:
                    checkpoint.save(state)
        log.debug("Deviance of the hidden entries at each check: %s", np.round(history, 5))
        self.network.load_state_dict(state["best"])
        return state["step"]

    def starting_state(self, checkpoint: Checkpoint | None) -> dict[str, Any]:
        """The checkpoint's state, taken up if it is of this very training, or else a fresh one."""
        digest = hashlib.sha256(f"{self.network} {self.network.settings} {self.device}".encode())
        for tensor in (self.data, self.schedule.cells, *self.network.parameters()):
            digest.update(tensor.detach().cpu().contiguous().numpy().data)
        saved = checkpoint.load() if checkpoint else None
        if not saved or saved["identity"] != digest.hexdigest():
            best = deepcopy(self.network.state_dict())
            return {
                "identity": digest.hexdigest(),
                "step": 0,
                "history": [self.hidden_deviance()],
                "best": best,
            }
        self.optimiser.restore(saved["optimiser"])
        self.step += saved["step"]
        return saved

    def descend(self) -> None:
        """One step, on the sum of the shards' gradients."""
        schedule = self.schedule
        self.optimiser.rate.copy_(schedule.rates[self.step][0])
        batch = torch.cat([schedule.cells[self.step], schedule.patterns[self.step]])
        shards = batch.tensor_split(math.ceil(batch.shape[1] / self.shard_cells), dim=1)
        self.optimiser.step(reduce(added, self.over_shards(self.gradients, shards)))
        self.step += 1

    def gradients(self, shard: Tensor) -> Sequence[Tensor]:
        """A shard's part of the gradient of each of the network's weights.

        The encoder sees all of a token's folds but one, and the loss is on that one.
        """
        cells, patterns = shard
        folds = self.data[:, cells]
        target = (folds * self.schedule.targets[patterns]).sum(2)
        seen = folds.sum(2) - target if folds.shape[2] > 1 else target
        losses = self.network.loss(*self.network(*seen.clamp(min=0)), *target)
        return self.optimiser.gradients(losses.sum() / self.network.settings.batch)

    def stepper(self) -> Callable[[], None]:
        """`descend`, which on a GPU is recorded once as a graph and replayed."""
        if self.device.type != "cuda":
            return self.descend

        # A rehearsal allocates the libraries' workspaces, and is then undone.
        before, stream = [tensor.clone() for tensor in self.optimiser.state], torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self.descend()
        torch.cuda.synchronize()
        self.optimiser.restore(before)
        self.step -= 1
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.descend()
        return graph.replay

    def predict(self, cells: slice = slice(None)) -> np.ndarray:
        """Each token's level, from all of a cell's visible folds: (cells, tokens)."""
        return self.decoded(self.network, self.data[:, cells].sum(2))

    def profiles(self) -> np.ndarray:
        """The levels that the cells' latents give alone."""
        return self.decoded(self.network.without_gates, self.data.sum(2))

    def predict_given(self, factors: np.ndarray, level: np.ndarray) -> np.ndarray:
        """The predicted `level` anew, for the cells in which some of `factors` is known not to be 1."""
        cells, level = (factors != 1).any(axis=1), level.copy()
        if cells.any():
            counts = self.data[:, torch.from_numpy(cells)].sum(2)
            counts[1] *= torch.from_numpy(factors[cells]).to(self.device)
            level[cells] = factors[cells] * self.decoded(self.network, counts)
        return level

    def decoded(self, forward: Callable[..., tuple[Tensor, Tensor]], counts: Tensor) -> np.ndarray:
        """The levels for observed and expected `counts`, (2, cells, tokens)."""

        @torch.no_grad()  # This holds for one thread, so it has to be said where the work is done.
        def levels(shard: Tensor) -> Tensor:
            return forward(*shard)[0]

        shards = counts.split(min(self.shard_cells, PREDICTED_AT_ONCE), dim=1)
        level = torch.cat(list(self.over_shards(levels, shards))).cpu().numpy()
        if not np.isfinite(level).all():
            raise Diverged(f"scTCA's training diverged within {self.step.item()} steps.")
        return level

    def hidden_deviance(self) -> float:
        cells = slice(None, None, -(-len(self.tokens.groups) // CHECKED_CELLS))
        return deviance(self.tokens.hidden[cells], self.predict(cells))
