"""An exported graph in PyTorch, operator for operator, so that a peer runs the same network."""

from collections.abc import Callable
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from torch import Tensor

import onnx  # type: ignore[import-not-found, unused-ignore]

F = torch.nn.functional


def conv(
    x: Tensor, *weights: Tensor, strides: list[int] | int = 1, pads: list[int] | None = None, group: int = 1
) -> Tensor:
    # Channels last is PyTorch's fastest order on a CPU.
    x = x.contiguous(memory_format=torch.channels_last)
    return F.conv2d(x, *weights, stride=strides, padding=pads[:2] if pads else 0, groups=group)


def pad(x: Tensor, pads: Tensor, mode: bytes = b"constant") -> Tensor:
    last_axis_first = pads.view(2, -1).T.flip(0).flatten().tolist()
    return F.pad(x, last_axis_first[:4], "replicate") if mode == b"edge" else F.pad(x, last_axis_first)


def cut(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor) -> Tensor:
    for start, end, axis in zip(starts.tolist(), ends.tolist(), axes.tolist()):
        x = x[(*[slice(None)] * axis, slice(start, end))]
    return x


def space_to_depth(x: Tensor, blocksize: int) -> Tensor:
    return F.pixel_unshuffle(x, blocksize).unflatten(1, (x.shape[1], -1)).transpose(1, 2).flatten(1, 2)


OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Cast": lambda x, to: x.float(),
    "Clip": lambda x, low, high: x.clamp(low.item(), high.item()),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": conv,
    "ConvTranspose": lambda x, weights, strides, pads, group: F.conv_transpose2d(
        x.contiguous(memory_format=torch.channels_last), weights, None, strides, pads[:2], groups=group
    ),
    "DepthToSpace": lambda x, blocksize, mode: F.pixel_shuffle(x, blocksize),
    "Identity": lambda x: x,
    "LeakyRelu": lambda x, alpha: F.leaky_relu(x, alpha),
    "MatMul": torch.matmul,
    "Mul": torch.mul,
    "Pad": pad,
    "Reciprocal": torch.reciprocal,
    "Relu": torch.relu,
    "Reshape": lambda x, shape: x.reshape(shape.tolist()),
    "Slice": cut,
    "SpaceToDepth": space_to_depth,
    "Sqrt": torch.sqrt,
    "Tanh": torch.tanh,
}


class TorchGraph:
    def __init__(self, model: Path, device: str = "cpu") -> None:
        graph = onnx.load(model).graph
        self.ports, self.device = graph.input, device
        self.constants = {
            tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer
        }
        # Shapes and bounds are read as numbers, which would stall a GPU.
        for name, constant in self.constants.items():
            if constant.is_floating_point() and constant.dim():
                self.constants[name] = constant.to(device)
        self.steps = []
        for node in graph.node:
            settings = {setting.name: onnx.helper.get_attribute_value(setting) for setting in node.attribute}
            operator, inputs = OPERATORS[node.op_type], list(node.input)
            if all(name in self.constants for name in inputs):
                self.constants[node.output[0]] = operator(*map(self.constants.get, inputs), **settings)
            else:
                self.steps.append((operator, inputs, settings, node.output[0]))
        self.last_use = {name: output for _, inputs, _, output in self.steps for name in inputs}

    def inputs(self, batch: int, side: int) -> dict[str, Tensor]:
        """Random inputs for that many pictures of that side."""
        free = {"batch": batch, "height": side, "width": side, "rows": side // 4, "columns": side // 4}
        axes = {port.name: port.type.tensor_type.shape.dim for port in self.ports}
        return {
            name: torch.rand(
                [axis.dim_value or free[axis.dim_param] for axis in axes[name]], device=self.device
            )
            for name in axes
        }

    def run(self, given: dict[str, Tensor]) -> Tensor:
        values = self.constants | given
        for operator, inputs, settings, output in self.steps:
            values[output] = operator(*map(values.get, inputs), **settings)
            for name in {name for name in inputs if self.last_use[name] == output}:
                del values[name]
        return values["image"]
