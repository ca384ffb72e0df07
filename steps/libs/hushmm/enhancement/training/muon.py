"""Muon: momentum whose matrix is orthogonalised, so that a layer learns in all its directions at one rate."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.7750, 2.0315)  # Newton-Schulz coefficients (Jordan et al., 2024)


def orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns), with the singular values of each brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _QUINTIC
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = linear * matrices + (cubic * gram + quintic * gram @ gram) @ matrices
    return matrices


class Muon(torch.optim.Optimizer):
    """PyTorch's own takes no convolutions, and steps each layer apart. Here those of one shape go together."""

    def __init__(self, weights: Sequence[Tensor], weight_decay: float, precision: torch.dtype) -> None:
        self._precision = precision
        shapes = dict.fromkeys(weight.shape for weight in weights)
        groups = [{"params": [weight for weight in weights if weight.shape == shape]} for shape in shapes]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([weight.grad for weight in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            directions = orthogonalised(gradients.lerp(momentum, _MOMENTUM).flatten(2).to(self._precision)).float()
            step = group["lr"] * 0.2 * max(directions.shape[1:]) ** 0.5  # as large as Adam's, in root mean square
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(weights, directions.reshape(gradients.shape).unbind(), alpha=-step)
