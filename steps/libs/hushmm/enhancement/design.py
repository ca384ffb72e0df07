"""The denoising network as a list of convolutions, which training runs in PyTorch and export writes as a graph.

It is a U-Net over (frames, positions in frequency). The outer blocks work on every frame. The inner ones work on
pairs of frames and half the positions, and each also has a layer that sees all frequencies at once.
"""

from dataclasses import dataclass
from itertools import cycle, islice

from hushmm.base import InputError, Options, option
from hushmm.enhancement.filtering import SLOTS, num_inputs, num_outputs

Pair = tuple[int, int]  # in time, and in frequency
_LOCAL_DILATIONS = (1, 2, 4, 8)
_WIDE_DILATIONS = (2, 5, 1, 3)


@dataclass(frozen=True)
class Design(Options):
    phase: bool = option(True, "Let a new network see and correct the phase.")
    positions: int = option(32, "Positions in frequency of its outer blocks: 8, 16, 32 or 64.", 8, 64)
    outer_blocks: int = option(2, "Blocks on either side that work on every frame.", 0, 4)
    outer_width: int = option(64, "Channels of the outer blocks.", 1, 1024)
    inner_blocks: int = option(8, "Blocks that work on pairs of frames.", 1, 12)
    inner_width: int = option(112, "Channels of the inner blocks.", 1, 1024)
    squeezed_width: int = option(16, "Channels of each position that the layers over all frequencies see.", 1, 256)
    wide_units: int = option(256, "Units of those layers.", 1, 4096)

    def __post_init__(self) -> None:
        super().__post_init__()
        if SLOTS % self.positions:
            raise InputError(f"--positions must divide {SLOTS}")


@dataclass(frozen=True)
class Convolution:
    """Layer n makes value n + 1 from value n; value 0 is the input."""

    inputs: int
    outputs: int
    kernel: Pair = (1, 1)
    stride: Pair = (1, 1)
    dilation: int = 1  # in time
    rectified: bool = False
    positions: int = 0  # if set, the outputs of each frame are then regrouped into so many positions
    doubled: bool = False  # the outputs are those of two frames
    skip: int | None = None  # a value that is added last

    @property
    def padding(self) -> Pair:
        return (self.dilation * (self.kernel[0] - self.stride[0]) // 2, (self.kernel[1] - self.stride[1]) // 2)


def layers_of(design: Design) -> list[Convolution]:
    outer = design.outer_width
    inner = design.inner_width
    slots = SLOTS // design.positions
    half = design.positions // 2
    squeezed = design.squeezed_width
    layers = [Convolution(num_inputs(design.phase), outer, (3, 2 * slots), (1, slots), rectified=True)]

    def add_local(width: int, dilation: int) -> None:
        skip = len(layers)
        layers.append(Convolution(width, width, (3, 1), dilation=dilation, rectified=True))
        layers.append(Convolution(width, width, (1, 3), skip=skip))

    def add_wide(dilation: int) -> None:
        skip = len(layers)
        layers.append(Convolution(inner, squeezed, positions=1))
        layers.append(Convolution(half * squeezed, design.wide_units, (3, 1), dilation=dilation, rectified=True))
        layers.append(Convolution(design.wide_units, half * squeezed, positions=half))
        layers.append(Convolution(squeezed, inner, skip=skip))

    for _ in range(design.outer_blocks):
        add_local(outer, 1)
    encoded = len(layers)
    layers.append(Convolution(outer, inner, (2, 4), (2, 2)))
    for local, wide in islice(cycle(zip(_LOCAL_DILATIONS, _WIDE_DILATIONS, strict=True)), design.inner_blocks):
        add_local(inner, local)
        add_wide(wide)
    layers.append(Convolution(inner, 4 * outer, positions=design.positions, doubled=True, skip=encoded))
    for _ in range(design.outer_blocks):
        add_local(outer, 1)
    layers.append(Convolution(outer, slots * num_outputs(design.phase), (1, 3), positions=SLOTS))
    return layers


def reach_of(design: Design) -> int:
    """The most frames that an output depends on, to either side."""
    reach = 0
    period = 1
    for layer in layers_of(design):
        reach += period * layer.padding[0]
        period = 1 if layer.doubled else period * layer.stride[0]
    return reach
