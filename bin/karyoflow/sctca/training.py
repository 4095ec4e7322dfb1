"""Training of scTCA: stopped by the hidden entries, and resumable."""

import hashlib
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch

from karyoflow.errors import KaryoflowError
from karyoflow.model.coverage import Sums
from karyoflow.progress import log, track
from karyoflow.sctca.holdout import deviance
from karyoflow.sctca.network import Network
from karyoflow.sctca.schedule import draw_schedule

STEPS_PER_CHECK = 50
PATIENCE = 3  # Training stops after this many checks without a better prediction.
CHECKED_CELLS = 500
ACTIVATION_BYTES = 150  # The backward pass keeps this much per channel and token of a cell.
CPU_BYTES = 2e9  # Activations may take this much on a CPU, and half of the memory of a GPU.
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


class SctcaTrainer:
    """Holds the data and the whole schedule on the device, so that a step never waits for the host."""

    def __init__(self, network: Network, tokens: Tokens, seed: int, device: torch.device) -> None:
        self.network, self.tokens, self.device = network.to(device), tokens, device
        self.data = torch.from_numpy(np.stack([tokens.visible.observed, tokens.visible.expected])).to(device)
        settings, length, on_gpu = network.settings, self.data.shape[-1], device.type == "cuda"
        self.schedule = draw_schedule(tokens.groups, length, settings, seed, device)
        self.step = torch.zeros(1, dtype=torch.long, device=device)
        self.rate = torch.zeros((), device=device)
        self.optimiser = torch.optim.Adam(
            network.parameters(), self.rate, (0.9, 0.98), fused=True, capturable=on_gpu
        )
        memory = torch.cuda.get_device_properties(device).total_memory / 2 if on_gpu else CPU_BYTES
        self.cells_at_once = max(1, int(memory / (ACTIVATION_BYTES * settings.channels * length)))

    @torch.backends.cudnn.flags(enabled=True, deterministic=True)
    def train(self, checkpoint: Checkpoint | None = None) -> int:
        """Train, leave the best weights in the network, and return the number of steps taken."""
        state, fixed = self.starting_state(checkpoint), bool(self.network.settings.epochs)
        history, steps = state["history"], range(state["step"] + 1, len(self.schedule.rates) + 1)
        descend = self.stepper() if steps else self.descend
        for step in track(steps, "Training scTCA", len(steps)):
            if not fixed and len(history) - 1 - np.argmin(history) >= PATIENCE:
                break
            descend()
            if step % STEPS_PER_CHECK == 0 or step == steps[-1]:
                history.append(self.hidden_deviance())
                state |= {
                    "step": step,
                    "weights": self.network.state_dict(),
                    "optimiser": self.optimiser.state_dict(),
                }
                if fixed or history[-1] == min(history):
                    state["best"] = deepcopy(state["weights"])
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
        self.network.load_state_dict(saved["weights"])
        self.optimiser.load_state_dict(saved["optimiser"])
        self.optimiser.param_groups[0]["lr"] = self.rate
        self.step += saved["step"]
        return saved

    def descend(self) -> None:
        """One step. The encoder sees all of a token's folds but one, and the loss is on that one."""
        schedule = self.schedule
        self.rate.copy_(schedule.rates[self.step][0])
        self.optimiser.zero_grad()
        batch = torch.cat([schedule.cells[self.step], schedule.patterns[self.step]])
        for cells, patterns in batch.split(self.cells_at_once, dim=1):
            folds = self.data[:, cells]
            target = (folds * schedule.targets[patterns]).sum(2)
            seen = folds.sum(2) - target if folds.shape[2] > 1 else target
            loss = self.network.loss(*self.network(*seen.clamp(min=0)), *target)
            (loss.sum() / batch.shape[1]).backward()
        self.optimiser.step()
        self.step += 1

    def stepper(self) -> Callable[[], None]:
        """`descend`, which on a GPU is recorded once as a graph and replayed."""
        if self.device.type != "cuda":
            return self.descend

        def tensors() -> list[torch.Tensor]:
            moments = [tensor for state in self.optimiser.state.values() for tensor in state.values()]
            return [self.step, *(weights.data for weights in self.network.parameters()), *moments]

        # A rehearsal allocates the optimiser's moments and the libraries' workspaces, and is then undone.
        before, stream = [tensor.clone() for tensor in tensors()], torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            self.descend()
        torch.cuda.synchronize()
        for index, tensor in enumerate(tensors()):
            tensor.copy_(before[index] if index < len(before) else torch.zeros_like(tensor))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.descend()
        return graph.replay

    @torch.no_grad()
    def predict(self, cells: slice = slice(None)) -> np.ndarray:
        """Each token's level, from all of a cell's visible folds: (cells, tokens)."""
        blocks = self.data[:, cells].split(min(self.cells_at_once, PREDICTED_AT_ONCE), dim=1)
        level = torch.cat([self.network(*block.sum(2))[0] for block in blocks]).cpu().numpy()
        if not np.isfinite(level).all():
            raise Diverged(f"scTCA's training diverged within {self.step.item()} steps.")
        return level

    def hidden_deviance(self) -> float:
        cells = slice(None, None, -(-len(self.tokens.groups) // CHECKED_CELLS))
        return deviance(self.tokens.hidden[cells], self.predict(cells))
