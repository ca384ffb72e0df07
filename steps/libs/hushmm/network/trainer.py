"""Training a network with Adam, run in the eigenbasis of each weight matrix's gradients (SOAP)."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.network.layers import Network, log_softmax
from hushmm.signal.mixing import seeded

Loss = Callable[[Array], tuple[float, Array]]  # outputs -> the loss and its gradient
Batch = tuple[Array, Loss]

_SHARDS = 2  # fixed, so that the result does not depend on the machine's cores
_MOMENTUM = 0.9
_MEMORY = 0.99
_BASIS_STEPS = 24
_LARGEST_BASIS = 1000  # a longer side, such as that of all tied states, costs too much to rotate
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class TrainingOptions(Options):
    steps: int = option(5000, "Updates of the network.", 1)
    learning_rate: float = option(0.004, "Peak step size.", 0, 1)
    weight_decay: float = option(0.05, "Decay of the weights, per unit of step size.", 0, 10)
    seed: int = option(0, "Seed of the starting weights and of the examples.", 0)


def squared_error(targets: Array, weights: Array | float = 1.0) -> Loss:
    def loss(outputs: Array) -> tuple[float, Array]:
        slope = weights * (outputs - targets) / outputs.size
        return float(np.vdot(slope, outputs - targets)), 2 * slope

    return loss


def cross_entropy(labels: Array) -> Loss:
    """A row of `labels` shares one set of logits. Each output row holds as many consecutive sets as fit."""

    def loss(outputs: Array) -> tuple[float, Array]:
        logs = log_softmax(outputs.reshape(len(labels), -1))
        chosen = (np.arange(len(labels))[:, None], labels)
        slope = np.exp(logs)
        np.subtract.at(slope, chosen, 1 / labels.shape[1])
        return float(-logs[chosen].mean()), slope.reshape(outputs.shape) / len(labels)

    return loss


def _turned(values: Array, bases: Mapping[int, Array]) -> Array:
    for axis, basis in bases.items():
        values = basis.T @ values if axis == -2 else values @ basis
    return values


class Checkpoints(Protocol):
    """Where one run's state is kept, so that it can go on after a kill."""

    def load(self) -> Mapping[str, Array]: ...

    def save(self, state: Mapping[str, Array]) -> None: ...


class _Optimiser:
    """The state of one parameter array. It changes all its arrays in place."""

    def __init__(self, values: Array, rotated: bool, decay: float) -> None:
        self._values = values
        self._decay = decay
        self._mean = np.zeros_like(values)
        self._square = np.zeros_like(values)
        sizes = {axis: values.shape[axis] for axis in (-2, -1) if rotated and values.shape[axis] <= _LARGEST_BASIS}
        self._scatters = {axis: np.zeros((size, size), values.dtype) for axis, size in sizes.items()}
        self._bases = {axis: np.eye(size, dtype=values.dtype) for axis, size in sizes.items()}
        self.state = [values, self._mean, self._square, *self._scatters.values(), *self._bases.values()]

    def _refresh(self, gradient: Array, step: int) -> None:
        for axis, scatter in self._scatters.items():
            if step % 4 == 0:
                side = gradient if axis == -2 else gradient.mT
                scatter += 0.05 * ((side @ side.mT).sum(axis=0) - scatter)
            if step % _BASIS_STEPS == 0:
                basis = np.linalg.eigh(scatter)[1]
                turn = self._bases[axis].T @ basis
                self._mean[...] = _turned(self._mean, {axis: turn})
                self._square[...] = _turned(self._square, {axis: turn**2})
                self._bases[axis][...] = basis

    def update(self, gradient: Array, step: int, rate: float) -> None:
        self._refresh(gradient, step)
        gradient = _turned(gradient, self._bases)
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (gradient**2 - self._square)
        back = {axis: basis.T for axis, basis in self._bases.items()}
        change = _turned(self._mean / (np.sqrt(self._square) + 1e-10), back)
        self._values *= 1 - rate * self._decay
        self._values -= rate * (1 - _MEMORY ** (step + 1)) ** 0.5 / (1 - _MOMENTUM ** (step + 1)) * change


def train_network(
    network: Network,
    draw: Callable[[np.random.Generator], Batch],
    options: TrainingOptions,
    report: Callable[[str], None] = lambda line: None,
    checkpoints: Checkpoints | None = None,
) -> None:
    """Train in place. Each update takes two batches from `draw`, on a thread each."""
    optimisers = [
        # The networks of a stack have nothing in common to rotate by.
        _Optimiser(
            values, values is layer.weights and values.ndim == 3, options.weight_decay * (values is layer.weights)
        )
        for layer in network.layers
        for values in (layer.weights, layer.biases)
    ]

    def shard(step: int, number: int) -> tuple[float, list[Array]]:
        inputs, loss = draw(seeded(options.seed, step, number))
        trace: list[tuple[Array, Array]] = []
        value, slope = loss(network(inputs, trace))
        return value, network.gradients(trace, slope)

    def update(optimiser: _Optimiser, parts: tuple[Array, ...], step: int) -> None:
        share = step / options.steps
        rate = options.learning_rate * min(0.05 + share / 0.03, 1, (1 - share) / 0.7)
        optimiser.update(sum(parts[1:], parts[0]), step, rate)

    done = np.zeros(1, int)
    state = {str(n): array for n, array in enumerate([done, *(part for each in optimisers for part in each.state)])}
    if saved := checkpoints and checkpoints.load():
        for name, array in state.items():
            array[...] = saved[name]
        report(f"going on from step {done[0]}")
    losses: list[float] = []
    saved_at = time.monotonic()
    with ThreadPoolExecutor(_SHARDS) as pool:
        for step in range(done[0], options.steps):
            values, gradients = zip(*pool.map(shard, [step] * _SHARDS, range(_SHARDS)), strict=True)
            if not np.isfinite(values).all():
                raise InputError(f"training diverged at step {step + 1}; lower --learning-rate")
            list(pool.map(update, optimisers, zip(*gradients, strict=True), [step] * len(optimisers)))
            losses += values
            if (step + 1) % 100 == 0 or step + 1 == options.steps:
                report(f"step {step + 1} of {options.steps}: loss {np.mean(losses):.4g}")
                losses = []
            done += 1
            if checkpoints and time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
                checkpoints.save(state)
                saved_at = time.monotonic()
