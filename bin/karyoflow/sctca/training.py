"""Training of scTCA: a schedule drawn in advance, stopped by the hidden entries, resumable."""

import hashlib
import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch

from karyoflow.errors import KaryoflowError
from karyoflow.progress import log, track
from karyoflow.qc.coverage import Sums
from karyoflow.sctca.holdout import deviance
from karyoflow.sctca.network import Network

STEPS_PER_CHECK = 50
PATIENCE = 3  # checks without a better prediction of the hidden entries
CHECKED_CELLS = 1000
FOLD_PATTERNS = 512
ACTIVATION_BYTES = 150  # kept for the backward pass, per channel and token of a cell
CPU_BYTES = 2e9  # for activations; a GPU gives them half of its memory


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


class Trainer:
    """Holds the data and the whole schedule on the device, so that a step never waits for the host."""

    def __init__(self, network: Network, tokens: Tokens, seed: int, device: torch.device) -> None:
        settings, rng = network.settings, np.random.default_rng(seed)
        cells, folds, length = tokens.visible.observed.shape
        self.network, self.tokens, self.device = network.to(device), tokens, device
        self.data = torch.from_numpy(np.stack([tokens.visible.observed, tokens.visible.expected])).to(device)

        if settings.epochs:
            order = np.concatenate([rng.permutation(cells) for _ in range(settings.epochs)])
            batches = np.resize(order, (math.ceil(len(order) / settings.batch), settings.batch))
            rates = np.full(len(batches), settings.rate)
        else:
            odds = np.bincount(tokens.groups)[tokens.groups] ** -0.5
            batches = rng.choice(cells, (settings.steps, settings.batch), p=odds / odds.sum())
            progress = (np.arange(settings.steps) + 0.5) / max(settings.steps, 1)
            rates = settings.rate * np.minimum(10 * progress, 1) * np.cos(np.pi / 2 * progress) ** 2
        self.batches, self.rates = torch.tensor(batches).to(device), torch.tensor(rates).float().to(device)
        self.patterns = torch.tensor(rng.integers(FOLD_PATTERNS, size=batches.shape)).to(device)
        self.targets = torch.tensor(
            rng.integers(folds, size=(FOLD_PATTERNS, 1, length)) == np.arange(folds)[:, None]
        ).to(device)

        self.step, self.rate = torch.zeros(1, dtype=torch.long, device=device), torch.zeros((), device=device)
        on_gpu = device.type == "cuda"
        self.optimiser = torch.optim.Adam(
            network.parameters(), self.rate, (0.9, 0.98), fused=True, capturable=on_gpu
        )
        memory = torch.cuda.get_device_properties(device).total_memory / 2 if on_gpu else CPU_BYTES
        self.cells_at_once = max(1, int(memory / (ACTIVATION_BYTES * settings.channels * length)))

    def descend(self) -> None:
        """One step. The encoder sees all of a token's folds but one, and the loss is on that one."""
        self.rate.copy_(self.rates[self.step][0])
        self.optimiser.zero_grad()
        batch = torch.stack([self.batches[self.step][0], self.patterns[self.step][0]])
        for cells, patterns in batch.split(self.cells_at_once, dim=1):
            folds = self.data[:, cells]
            target = (folds * self.targets[patterns]).sum(2)
            seen = folds.sum(2) - target if folds.shape[2] > 1 else target
            loss = self.network.loss(*self.network(*seen.clamp(min=0)), *target)
            (loss.sum() / batch.shape[1]).backward()
        self.optimiser.step()
        self.step += 1

    def stepper(self) -> Callable[[], None]:
        """`descend`, which on a GPU is recorded once as a graph and replayed."""
        if self.device.type != "cuda":
            return self.descend
        weights, step, resumed = (
            deepcopy(self.network.state_dict()),
            self.step.clone(),
            deepcopy(self.optimiser.state_dict()),
        )
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self.descend()  # allocates the optimiser's state and the libraries' workspaces
        torch.cuda.current_stream().wait_stream(stream)
        self.network.load_state_dict(weights)
        self.step.copy_(step)
        for index, state in self.optimiser.state_dict()["state"].items():
            for name, tensor in state.items():
                tensor.copy_(resumed["state"][index][name]) if resumed["state"] else tensor.zero_()
        with torch.cuda.graph(graph):
            self.descend()
        return graph.replay

    @torch.no_grad()
    def predict(self, cells: slice = slice(None)) -> np.ndarray:
        """Each token's level, from all of a cell's visible folds: (cells, tokens)."""
        blocks = self.data[:, cells].split(min(self.cells_at_once, 256), dim=1)
        level = torch.cat([self.network(*block.sum(2))[0] for block in blocks]).cpu().numpy()
        if not np.isfinite(level).all():
            raise Diverged(f"scTCA's training diverged within {self.step.item()} steps.")
        return level

    def hidden_deviance(self) -> float:
        cells = slice(None, None, len(self.tokens.groups) // CHECKED_CELLS + 1)
        return deviance(self.tokens.hidden[cells], self.predict(cells))

    def identity(self) -> str:
        """A digest of all that decides the course of this training, taken before it starts."""
        digest = hashlib.sha256(f"{self.network} {self.network.settings} {self.device}".encode())
        for tensor in (self.data, self.batches, *self.network.parameters()):
            digest.update(tensor.detach().cpu().contiguous().numpy())
        return digest.hexdigest()

    def train(self, checkpoint: Checkpoint | None = None) -> int:
        """Train, leave the best weights in the network, and return the number of steps taken."""
        n_steps, fixed = len(self.batches), bool(self.network.settings.epochs)
        state = {
            "identity": self.identity(),
            "step": 0,
            "history": [self.hidden_deviance()],
            "best": deepcopy(self.network.state_dict()),
        }
        if checkpoint and (saved := checkpoint.load()) and saved["identity"] == state["identity"]:
            state = saved
            self.network.load_state_dict(state["weights"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.optimiser.param_groups[0]["lr"] = self.rate
            self.step += state["step"]

        history, steps = state["history"], range(state["step"] + 1, n_steps + 1)
        descend = self.stepper() if steps else self.descend
        for step in track(steps, "Training scTCA", len(steps)):
            if not fixed and len(history) - 1 - np.argmin(history) >= PATIENCE:
                break
            descend()
            if step % STEPS_PER_CHECK == 0 or step == n_steps:
                history.append(self.hidden_deviance())
                if fixed or history[-1] == min(history):
                    state["best"] = deepcopy(self.network.state_dict())
                state |= {
                    "step": step,
                    "weights": self.network.state_dict(),
                    "optimiser": self.optimiser.state_dict(),
                }
                if checkpoint:
                    checkpoint.save(state)
        self.network.load_state_dict(state["best"])
        log.debug("Deviance of the hidden entries at each check: %s", np.round(history, 5))
        return state["step"]
