"""Training a network with Adam, run in the eigenbasis of each weight matrix's gradients (SOAP)."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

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
    """Each output row holds the logits of as many consecutive labels as fit."""

    def loss(outputs: Array) -> tuple[float, Array]:
        logs = log_softmax(outputs.reshape(len(labels), -1))
        chosen = (np.arange(len(labels)), labels)
        slope = np.exp(logs)
        slope[chosen] -= 1
        return float(-logs[chosen].mean()), slope.reshape(outputs.shape) / len(labels)

    return loss


class _Optimiser:
    """The state of one parameter array, which it changes in place."""

    def __init__(self, values: Array, rotated: bool, decay: float) -> None:
        self._values = values
        self._rotated = rotated
        self._decay = decay
        self._mean = np.zeros_like(values)
        self._square = np.zeros_like(values)
        self._scatter = [np.zeros((size, size), values.dtype) for size in values.shape[-2:]]
        self._bases = [np.eye(size, dtype=values.dtype) for size in values.shape[-2:]]

    def _refresh(self, gradient: Array, step: int) -> None:
        if step % 4 == 0:
            for scatter, side in zip(self._scatter, (gradient, gradient.mT), strict=True):
                scatter += 0.05 * ((side @ side.mT).reshape(-1, *scatter.shape).sum(axis=0) - scatter)
        if step % _BASIS_STEPS == 0:
            left, right = (np.linalg.eigh(scatter)[1] for scatter in self._scatter)
            turn_left = left.T @ self._bases[0]
            turn_right = self._bases[1].T @ right
            self._mean = turn_left @ self._mean @ turn_right
            self._square = turn_left**2 @ self._square @ turn_right**2
            self._bases = [left, right]

    def update(self, gradient: Array, step: int, rate: float) -> None:
        if self._rotated:
            self._refresh(gradient, step)
            gradient = self._bases[0].T @ gradient @ self._bases[1]
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (gradient**2 - self._square)
        change = self._mean / (np.sqrt(self._square) + 1e-10)
        if self._rotated:
            change = self._bases[0] @ change @ self._bases[1].T
        self._values *= 1 - rate * self._decay
        self._values -= rate * (1 - _MEMORY ** (step + 1)) ** 0.5 / (1 - _MOMENTUM ** (step + 1)) * change


def train_network(
    network: Network,
    draw: Callable[[np.random.Generator], Batch],
    options: TrainingOptions,
    report: Callable[[str], None] = lambda line: None,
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
        done = step / options.steps
        optimiser.update(
            sum(parts[1:], parts[0]), step, options.learning_rate * min(0.05 + done / 0.03, 1, (1 - done) / 0.7)
        )

    losses: list[float] = []
    with ThreadPoolExecutor(_SHARDS) as pool:
        for step in range(options.steps):
            values, gradients = zip(*pool.map(shard, [step] * _SHARDS, range(_SHARDS)), strict=True)
            if not np.isfinite(values).all():
                raise InputError(f"training diverged at step {step + 1}; lower --learning-rate")
            list(pool.map(update, optimisers, zip(*gradients, strict=True), [step] * len(optimisers)))
            losses += values
            if (step + 1) % 100 == 0 or step + 1 == options.steps:
                report(f"step {step + 1} of {options.steps}: loss {np.mean(losses):.4g}")
                losses = []
