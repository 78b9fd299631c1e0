"""Each operator's outputs from its inputs' shapes alone, for torch.compile and meta tensors."""

from typing import Any

import torch
from torch import Tensor

from ._library import SPLIT_K, SPLIT_M, ops
from ._types import MX_PAIR, is_four_bit


def _require(holds: bool, rule: str) -> None:
    torch._check(holds, lambda: f"cubesmith: {rule}")  # type: ignore[no-untyped-call]


def _matrix_sizes(tensor: Tensor, type_name: str | None) -> tuple[int, int]:
    """Rows and columns in values. A byte holds two 4-bit ones, along the contiguous axis."""
    rows, columns = tensor.shape[-2:]
    if not is_four_bit(type_name or str(tensor.dtype)):
        return rows, columns
    # Both strides are 1 only where an axis has one byte, and that is then not the paired one.
    if tensor.stride(-1) == 1 and (tensor.stride(-2) != 1 or columns != 1):
        return rows, 2 * columns
    return 2 * rows, columns


def _shape(
    a: Tensor,
    b: Tensor,
    epilogue: str,
    a_type: str | None = None,
    b_type: str | None = None,
    batch: list[int] | None = None,
) -> list[int]:
    _require(a.device == b.device, "the tensors are on different devices")
    _require(a.dim() >= 2 and b.dim() >= 2, "a and b need 2 to 6 axes")
    (m, k), (k_of_b, n) = _matrix_sizes(a, a_type), _matrix_sizes(b, b_type)
    _require(k == k_of_b, "a and b need the same K")
    if batch is None:
        batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])  # type: ignore[no-untyped-call]
    return [*batch, m, n // 2 if epilogue == "swiglu" else n]


def _usual_output(a: Tensor, a_type: str | None, scale: Tensor | None) -> torch.dtype:
    if a.element_size() > 1:
        return a.dtype
    is_int8 = a_type == "int8" if a_type else a.dtype == torch.int8
    return torch.int32 if is_int8 and scale is None else torch.bfloat16


def _matmul(
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    trans_a: bool = False,
    trans_b: bool = False,
    fp32_output: bool = False,
    epilogue: str = "none",
    **_: Any,
) -> Tensor:
    shape = _shape(a.mT if trans_a else a, b.mT if trans_b else b, epilogue)
    return a.new_empty(shape, dtype=torch.float32 if fp32_output else a.dtype)


def _quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor | None = None,
    *,
    output_dtype: torch.dtype | None = None,
    x1_dtype: str | None = None,
    x2_dtype: str | None = None,
    epilogue: str = "none",
    **_: Any,
) -> Tensor:
    shape = _shape(x1, x2, epilogue, x1_dtype, x2_dtype)
    return x1.new_empty(shape, dtype=output_dtype or _usual_output(x1, x1_dtype, scale))


def _grouped_matmul(
    x: Tensor,
    weight: Tensor,
    group_list: Tensor,
    bias: Tensor | None = None,
    scale: Tensor | None = None,
    per_token_scale: Tensor | None = None,
    *,
    group_type: int = SPLIT_M,
    output_dtype: torch.dtype | None = None,
    x_dtype: str | None = None,
    weight_dtype: str | None = None,
    epilogue: str = "none",
    **_: Any,
) -> Tensor:
    batch = [group_list.shape[0]] if group_type == SPLIT_K else []
    shape = _shape(x, weight, epilogue, x_dtype, weight_dtype, batch)
    return x.new_empty(shape, dtype=output_dtype or _usual_output(x, x_dtype, scale))


def _matmul_swiglu_quant(
    x: Tensor,
    weight: Tensor,
    weight_scale: Tensor,
    x_scale: Tensor,
    group_list: Tensor | None = None,
    *,
    output_dtype: torch.dtype | None = None,
    weight_dtype: str | None = None,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    *rows, n = _shape(x, weight, "swiglu", None, weight_dtype, None if group_list is None else [])
    values = x.new_empty([*rows, n], dtype=output_dtype or x.dtype)
    if x_scale.dtype == torch.float32:
        return values, x.new_empty(rows, dtype=torch.float32)
    return values, x.new_empty([*rows, (n + MX_PAIR - 1) // MX_PAIR, 2], dtype=torch.uint8)


def _into(*_: Any, **__: Any) -> None:
    """Has no output, and leaves the shape of `out` as it is."""


def register() -> None:
    for operator in (ops.matmul, ops.fused_matmul, ops._matmul_or_torch):
        torch.library.register_fake(operator.default, _matmul)
    torch.library.register_fake(ops.quant_matmul.default, _quant_matmul)
    torch.library.register_fake(ops.grouped_matmul.default, _grouped_matmul)
    torch.library.register_fake(ops.matmul_swiglu_quant.default, _matmul_swiglu_quant)
    for operator in (ops.fused_matmul_, ops.quant_matmul_, ops.grouped_matmul_):
        torch.library.register_fake(operator.default, _into)
