"""A design's layers in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from hushmm.enhancement.design import Convolution, Design, layers_of

Tap = Callable[[str, Tensor], Tensor]  # sees, and may change, each value that the exported graph rounds


def _regrouped(values: Tensor, layer: Convolution) -> Tensor:
    """Values are (batch, channels, frames, positions), and lie in memory with their channels last."""
    values = values.permute(0, 2, 3, 1)
    batch, frames, positions, _ = values.shape
    if layer.doubled:
        values = values.reshape(batch, frames, positions, 2, -1).transpose(2, 3)
        frames = 2 * frames
    return values.reshape(batch, frames, layer.positions, -1).permute(0, 3, 1, 2)


class UNet(nn.ModuleList):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.layers = layers_of(design)
        for layer in self.layers:
            module = nn.Conv2d(
                layer.inputs, layer.outputs, layer.kernel, layer.stride, layer.padding, (layer.dilation, 1)
            )
            quiet = layer.skip is not None or layer is self.layers[-1]  # each block starts near the identity
            gain = 0.1 if quiet else 2**0.5 if layer.rectified else 1
            nn.init.normal_(module.weight, std=gain / module.weight[0].numel() ** 0.5)
            nn.init.zeros_(module.get_parameter("bias"))
            self.append(module.to(memory_format=torch.channels_last))  # type: ignore[call-overload]

    def forward(self, inputs: Tensor, tap: Tap = lambda name, values: values) -> Tensor:
        """(batch, planes, frames, slots) in and out."""
        values = [tap("input", inputs.contiguous(memory_format=torch.channels_last))]
        for number, (layer, module) in enumerate(zip(self.layers, self, strict=True)):
            outputs = module(values[-1])
            outputs = tap(f"convolution{number}", outputs.relu() if layer.rectified else outputs)
            if layer.positions:
                outputs = _regrouped(outputs, layer)
            if layer.skip is not None:
                outputs = tap(f"sum{number}", outputs + values[layer.skip])
            values.append(outputs)
        return values[-1]
