"""Between a PyTorch network and the 8-bit ONNX graph that enhancing runs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from hushmm.base import Array
from hushmm.enhancement.design import Convolution, Design
from hushmm.enhancement.filtering import SLOTS, num_inputs, num_outputs
from hushmm.enhancement.training.unet import UNet

_WEIGHT_LEVELS = 63  # 7 bits: with 8, processors that lack VNNI overflow their 16-bit sums
_TAIL = 2e-5  # the share of values that is clipped at either end
_MAX_OUTPUT = 5.0  # a gain is then within 0.005% of 0 or 1
_RUNTIME = "com.microsoft"  # onnxruntime's own operators, which keep the channels last


class Grid(NamedTuple):
    """The 256 levels of a value: step * (level - zero)."""

    step: float
    zero: int

    @classmethod
    def spanning(cls, low: float, high: float) -> "Grid":
        step = max(max(high, 0) - min(low, 0), 1e-6) / 255
        return cls(step, round(-min(low, 0) / step))


@torch.no_grad()
def calibrate(network: UNet, inputs: Iterable[Tensor]) -> dict[str, Grid]:
    spans: dict[str, list[Array]] = {}

    def measure(name: str, values: Tensor) -> Tensor:
        spans.setdefault(name, []).append(np.quantile(values.cpu().numpy(), [_TAIL, 1 - _TAIL]))
        return values

    for batch in inputs:
        network(batch, measure)
    grids = {name: Grid.spanning(*np.mean(found, axis=0)) for name, found in spans.items()}
    return grids | {f"convolution{len(network) - 1}": Grid.spanning(-_MAX_OUTPUT, _MAX_OUTPUT)}


class _Value(NamedTuple):
    name: str
    grid: Grid


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, values: Any, dtype: Any, name: str = "") -> str:
        name = name or f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def levels(self, grid: Grid) -> list[str]:
        return [self.constant(grid.step, np.float32), self.constant(grid.zero, np.uint8)]

    def node(self, kind: str, inputs: list[str], output: str = "", **attributes: Any) -> str:
        output = output or f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def convolve(self, value: _Value, number: int, layer: Convolution, module: Any, grid: Grid) -> _Value:
        """A rectified layer's grid starts at zero, so rounding to it rectifies."""
        weights, biases = (parameter.detach().cpu().double().numpy() for parameter in (module.weight, module.bias))
        steps = np.abs(weights).max(axis=(1, 2, 3)).clip(1e-5) / _WEIGHT_LEVELS
        inputs = [value.name, *self.levels(value.grid)]
        inputs += [self.constant(np.rint(weights / steps[:, None, None, None]), np.int8, f"weights{number}")]
        inputs += [self.constant(steps, np.float32, f"steps{number}"), self.constant(0, np.int8), *self.levels(grid)]
        inputs += [self.constant(np.rint(biases / steps / value.grid.step), np.int32, f"biases{number}")]
        geometry = {"strides": layer.stride, "pads": 2 * layer.padding, "dilations": (layer.dilation, 1)}
        name = self.node("QLinearConv", inputs, f"convolution{number}", domain=_RUNTIME, channels_last=1, **geometry)
        return _Value(name, grid)

    def regroup(self, value: _Value, layer: Convolution, positions: int) -> _Value:
        name = value.name
        channels = layer.outputs * positions // layer.positions // (1 + layer.doubled)
        if layer.doubled:
            name = self.node("Reshape", [name, self.constant([-1, positions, 2, layer.outputs // 2], np.int64)])
            name = self.node("Transpose", [name], perm=(0, 2, 1, 3))
        shape = self.constant([1, -1, layer.positions, channels], np.int64)
        return _Value(self.node("Reshape", [name, shape]), value.grid)

    def add(self, first: _Value, second: _Value, grid: Grid) -> _Value:
        inputs = [first.name, *self.levels(first.grid), second.name, *self.levels(second.grid), *self.levels(grid)]
        return _Value(self.node("QLinearAdd", inputs, domain=_RUNTIME), grid)


def export(network: UNet, grids: dict[str, Grid]) -> bytes:
    """The graph maps `inputs` (1, planes, frames, slots) to `outputs` of the same form."""
    graph = _Builder()
    positions = SLOTS
    rounded = graph.node("QuantizeLinear", ["inputs", *graph.levels(grids["input"])])
    values = [_Value(graph.node("Transpose", [rounded], perm=(0, 2, 3, 1)), grids["input"])]
    for number, (layer, module) in enumerate(zip(network.layers, network, strict=True)):
        value = graph.convolve(values[-1], number, layer, module, grids[f"convolution{number}"])
        positions //= layer.stride[1]
        if layer.positions:
            value = graph.regroup(value, layer, positions)
            positions = layer.positions
        if layer.skip is not None:
            value = graph.add(value, values[layer.skip], grids[f"sum{number}"])
        values.append(value)
    planes = graph.node("Transpose", [values[-1].name], perm=(0, 3, 1, 2))
    graph.node("DequantizeLinear", [planes, *graph.levels(values[-1].grid)], "outputs")

    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, count(network.design.phase), "frames", SLOTS])]
        for name, count in (("inputs", num_inputs), ("outputs", num_outputs))
    )
    whole = helper.make_graph(graph.nodes, "denoiser", inputs, outputs, graph.constants)
    operators = [helper.make_opsetid("", 13), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(whole, opset_imports=operators, ir_version=8).SerializeToString()


@torch.no_grad()
def restore(design: Design, exported: bytes) -> UNet:
    """A network to go on training, with the graph's rounded weights."""
    graph = onnx.load_from_string(exported).graph
    network = UNet(design)
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    input_steps = {node.output[0]: constants[node.input[1]] for node in graph.node if node.op_type == "QLinearConv"}
    for number, module in enumerate(network):
        steps = constants[f"steps{number}"]
        weights = constants[f"weights{number}"] * steps[:, None, None, None]
        biases = constants[f"biases{number}"] * steps * input_steps[f"convolution{number}"]
        module.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(biases)})
    return network
