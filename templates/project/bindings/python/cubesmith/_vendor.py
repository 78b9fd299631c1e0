"""Each case on the vendor's operators: torch's for dense floats, and else torch_npu's."""

import functools
import importlib
from typing import Any

import torch
from torch import Tensor

from ._cases import Call, Inputs

# torch_npu's names of the types that tensors hold as bytes.
_BYTE_TYPES = {"hif8": "hifloat8", "fp4_e2m1": "float4_e2m1fn_x2", "fp4_e1m2": "float4_e1m2fn_x2"}
# Its numbers: a `split_item` that gives one tensor, and two `quant_mode`s.
_ONE_OUTPUT = 2
_BY_TOKEN, _MX = 0, 2
# The values under one scale, along M, N and K.
_MX_GROUP_SIZES = [1, 1, 32]


def _torch_npu() -> Any:
    try:
        return importlib.import_module("torch_npu")
    except ImportError:
        raise ValueError("the vendor's operator for this form is torch_npu's") from None


def _types(it: Inputs, *keywords: str) -> dict[str, Any]:
    """The types that the tensors cannot tell, under the keywords for a, b, and their scales."""
    names = [_BYTE_TYPES.get(it.problem[column]) for column in ("dtype", "dtype_b")]
    names += 2 * ["float8_e8m0fnu" if it.problem["scale_a"] == "mx" else None]
    pairs = zip(keywords, names, strict=True)
    return {keyword: getattr(_torch_npu(), name) for keyword, name in pairs if name}


def _dense(it: Inputs) -> Call:
    a, b = it.a, it.b
    if it.bias is None:
        return lambda: a @ b
    bias = it.bias.to(a.dtype)
    return (lambda: torch.addmm(bias, a, b)) if a.dim() == b.dim() == 2 else lambda: a @ b + bias


def _quantised(it: Inputs) -> Call:
    # The operator wants a scale even for int32 sums, which it leaves unscaled.
    scale = torch.ones(1, device=it.a.device) if it.scale_b is None else it.scale_b
    options = _types(it, "x1_dtype", "x2_dtype", "pertoken_scale_dtype", "scale_dtype")
    options |= {"pertoken_scale": it.scale_a, "bias": it.bias, "output_dtype": it.output_dtype}
    if it.problem["scale_a"] == "mx":
        options["group_sizes"] = _MX_GROUP_SIZES
    return functools.partial(_torch_npu().npu_quant_matmul, it.a, it.b, scale, **options)


def _grouped(it: Inputs) -> Call:
    operator = _torch_npu().npu_grouped_matmul
    options = _types(it, "x_dtype", "weight_dtype", "per_token_scale_dtype", "scale_dtype")
    tensors = {"bias": it.bias, "scale": it.scale_b, "per_token_scale": it.scale_a}
    options |= {keyword: [tensor] for keyword, tensor in tensors.items() if tensor is not None}
    options |= {"group_type": it.group_type, "group_list_type": it.group_list_type}
    options |= {"group_list": it.group_list, "split_item": _ONE_OUTPUT}
    if it.a.element_size() == 1:
        options["output_dtype"] = it.output_dtype
    return lambda: operator([it.a], [it.b], **options)[0]


def _grouped_add(it: Inputs, total: Tensor) -> Call:
    operator = _torch_npu().npu_grouped_matmul_add_
    tensors = (total, it.a.mT, it.b, it.group_list)
    return functools.partial(operator, *tensors, group_list_type=it.group_list_type)


def _swiglu_quant(it: Inputs) -> Call:
    operator = _torch_npu().npu_grouped_matmul_swiglu_quant_v2
    if it.group_list is None or it.bias is not None:
        raise ValueError("torch_npu's swiglu_quant needs groups, and takes no bias")
    mode = _MX if it.problem["scale_a"] == "mx" else _BY_TOKEN
    options = _types(it, "x_dtype", "weight_dtype", "x_scale_dtype", "weight_scale_dtype")
    options |= {"dequant_mode": mode, "quant_mode": mode, "quant_dtype": it.output_dtype}
    options["group_list_type"] = it.group_list_type
    return lambda: operator(it.a, [it.b], [it.scale_b], it.scale_a, it.group_list, **options)[0]


def _activated(c: Tensor, epilogue: str) -> Tensor:
    if epilogue == "swiglu":
        left, right = c.chunk(2, -1)
        return torch.nn.functional.silu(left) * right
    return c.relu() if epilogue == "relu" else c


def vendors_call(it: Inputs) -> Call:
    """What the vendor's matmul does not fuse follows it as further operators."""
    epilogue = it.problem["epilogue"]
    if epilogue == "swiglu_quant":
        return _swiglu_quant(it)
    if it.group_list is not None:
        product = _grouped(it)
    else:
        product = _quantised(it) if it.a.element_size() == 1 else _dense(it)
    if it.out is None or not it.problem["accumulate"]:
        return lambda: _activated(product(), epilogue).to(it.output_dtype)
    total = it.out.clone(memory_format=torch.contiguous_format)
    if it.problem["group_axis"] == "k":
        return _grouped_add(it, total)
    return lambda: total.add_(product())
