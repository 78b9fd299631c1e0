"""A linear layer on the bundle's kernels, and the call that puts it into a model."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ._library import DEVICE_TYPE, is_in_forward_mode, ops


def _autocast(tensor: Tensor) -> Tensor:
    """As autocast gives it to torch's own linear."""
    device = tensor.device.type
    if device == DEVICE_TYPE and torch.is_autocast_enabled(device) and tensor.dtype != torch.double:
        return tensor.to(torch.get_autocast_dtype(device))
    return tensor


def _parameters(layer: nn.Linear, fp32_bias: bool) -> tuple[Tensor, Tensor | None]:
    bias: Tensor | None = layer.bias
    if bias is not None:
        bias = bias.float() if fp32_bias else _autocast(bias)
    return _autocast(layer.weight), bias


def _needs_torch(input: object) -> bool:
    """Whether this is a tracer's stand-in, a nested tensor, or under a transform of torch.func."""
    if not isinstance(input, Tensor) or input.is_nested:
        return True
    return is_in_forward_mode() or torch._C._are_functorch_transforms_active()


class Linear(nn.Linear):
    """`nn.Linear`, with the same parameters and state dict."""

    # Whether a float32 layer multiplies in HF32.
    hf32 = False
    # Whether the bias is widened at each call, for a bundle that takes only such a one.
    fp32_bias = False

    def forward(self, input: Tensor) -> Tensor:
        # TorchScript compiles only the branch that it takes.
        if torch.jit.is_scripting():  # type: ignore[attr-defined]
            return nn.functional.linear(input, self.weight, self.bias)
        return self._multiply(input)

    def _multiply(self, input: Tensor) -> Tensor:
        if _needs_torch(input):
            return super().forward(input)
        weight, bias = _parameters(self, self.fp32_bias)
        *outer, k = input.shape
        rows = _autocast(input).reshape(math.prod(outer), k)
        hf32 = self.hf32 and weight.dtype == torch.float32
        output: Tensor = ops.matmul(rows, weight, bias, trans_b=True, hf32=hf32)
        return output.view(*outer, weight.shape[0])


@dataclass(frozen=True)
class Swap:
    """The names of the layers that run on the bundle, and of the others with the reason."""

    swapped: list[str]
    left: dict[str, str]

    def __str__(self) -> str:
        total = len(self.swapped) + len(self.left)
        reasons = [f"  left {name or 'the model'}: {reason}" for name, reason in self.left.items()]
        return "\n".join([f"swapped {len(self.swapped)} of {total} linear layers", *reasons])


def _why_foreign(layer: nn.Linear) -> str | None:
    if type(layer) not in (nn.Linear, Linear):
        return f"it is a {type(layer).__name__}, which may compute something else"
    if "forward" in vars(layer):
        return "its forward has been replaced"
    if type(layer.weight) not in (nn.Parameter, Tensor) or layer.weight.layout != torch.strided:
        return "its weight is not a plain tensor"
    if layer.weight.device.type != DEVICE_TYPE:
        return f"its weight is on {layer.weight.device}, and this build runs on {DEVICE_TYPE}"
    return None


def _why_unserved(layer: nn.Linear, hf32: bool, fp32_bias: bool) -> str | None:
    weight, bias = _parameters(layer, fp32_bias)
    # Two rows, since one could also be read as a column.
    rows = weight.new_empty([2, weight.shape[-1]])
    hf32 = hf32 and weight.dtype == torch.float32
    try:
        ops._check_matmul(rows, weight, bias, trans_b=True, hf32=hf32)
    except RuntimeError as refusal:
        return str(refusal).splitlines()[0].removeprefix("cubesmith: ")
    return None


def _swap(layer: nn.Linear, hf32: bool) -> str | None:
    """Returns why not, if the layer stays as it is."""
    if reason := _why_foreign(layer):
        return reason
    reason = _why_unserved(layer, hf32, fp32_bias=False)
    if reason and _why_unserved(layer, hf32, fp32_bias=True):
        return reason
    # The object stays, and with it its hooks, tied weights and every reference to it.
    layer.__class__ = Linear
    vars(layer).update(hf32=hf32, fp32_bias=reason is not None)
    return None


def swap_linears(model: nn.Module, *, hf32: bool = False) -> Swap:
    """Makes a `Linear`, in place, of each `nn.Linear` whose form the bundle has.

    Call it once the model has its device and type, and under any autocast that it will run in.
    `hf32` lets float32 layers round their inputs to HF32.
    """
    layers = [(name, it) for name, it in model.named_modules() if isinstance(it, nn.Linear)]
    with torch.no_grad():
        reasons = {name: _swap(layer, hf32) for name, layer in layers}
    swapped = [name for name, reason in reasons.items() if reason is None]
    return Swap(swapped, {name: reason for name, reason in reasons.items() if reason})
