"""A feed-forward network of rectified units, and its gradient by back-propagation.

Inputs are (..., rows, features). A layer may also look a fixed number of rows back and ahead, which over
frames makes a time-delay network. Weights with leading axes are a stack of separate networks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hushmm.base import Array


@dataclass(frozen=True)
class Layer:
    weights: Array  # (taps, ..., inputs, outputs): this row, and with a reach the rows before and after
    biases: Array  # (..., 1, outputs)
    reach: int
    residual: bool  # the layer's input is added to its output

    def linear(self, inputs: Array) -> Array:
        outputs = inputs @ self.weights[0]
        outputs += self.biases
        for tap, (source, target) in enumerate(self.shifts(), 1):
            outputs[target] += inputs[source] @ self.weights[tap]
        return outputs

    def shifts(self) -> list[tuple[Any, Any]]:
        """For each further tap, the rows that it reads and the rows that it adds to."""
        early = np.s_[..., : -self.reach, :]
        late = np.s_[..., self.reach :, :]
        return [(early, late), (late, early)] if self.reach else []


@dataclass(frozen=True)
class Network:
    layers: list[Layer]  # the last is linear

    def __call__(self, inputs: Array, trace: list[tuple[Array, Array]] | None = None) -> Array:
        """The outputs. `trace` collects what `gradients` needs."""
        for layer in self.layers:
            outputs = layer.linear(inputs)
            if layer is not self.layers[-1]:
                outputs.clip(0, np.inf, out=outputs)
            if trace is not None:
                trace.append((inputs, outputs > 0))
            if layer.residual:
                outputs += inputs
            inputs = outputs
        return inputs

    def gradients(self, trace: list[tuple[Array, Array]], slope: Array) -> list[Array]:
        """The loss's gradient for each layer's weights and biases in turn, from its gradient for the outputs."""
        found: list[Array] = []
        for layer, (inputs, active) in zip(self.layers[::-1], trace[::-1], strict=True):
            inner = slope if layer is self.layers[-1] else slope * active
            taps = [inputs.mT @ inner] + [inputs[source].mT @ inner[target] for source, target in layer.shifts()]
            found += [inner.sum(axis=-2, keepdims=True), np.stack(taps)]
            if layer is not self.layers[0]:
                below = inner @ layer.weights[0].mT
                for tap, (source, target) in enumerate(layer.shifts(), 1):
                    below[source] += inner[target] @ layer.weights[tap].mT
                slope = np.add(below, slope, out=below) if layer.residual else below
        return found[::-1]


def random_network(
    inputs: int, width: int, reaches: Sequence[int], outputs: int, rng: np.random.Generator, stack: tuple[int, ...] = ()
) -> Network:
    """One hidden layer for each reach. All but the first are residual, and the output starts near zero."""

    def layer(fan_in: int, fan_out: int, reach: int, gain: float, residual: bool) -> Layer:
        taps = 3 if reach else 1
        weights = rng.normal(0, gain / np.sqrt(taps * fan_in), (taps, *stack, fan_in, fan_out))
        return Layer(weights.astype("f"), np.zeros((*stack, 1, fan_out), "f"), reach, residual)

    hidden = [layer(width, width, reach, 0.5, True) for reach in reaches[1:]]
    return Network([layer(inputs, width, reaches[0], 1, False), *hidden, layer(width, outputs, 0, 0.05, False)])


def log_softmax(outputs: Array) -> Array:
    shifted = outputs - outputs.max(axis=-1, keepdims=True)
    shifted.clip(-40, 0, out=shifted)  # below this, exp makes slow denormal numbers
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
