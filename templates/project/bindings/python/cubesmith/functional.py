"""The operators, with types and `out=`.

Each takes views as they lie, and a second input in FRACTAL_NZ. Each raises RuntimeError for a form
that the bundle lacks. `accumulate` adds the product to a float32 `out`.
"""

from typing import Any, Literal

import torch
from torch import Tensor

from ._library import RUNNING_TOTALS, SPLIT_M, is_in_forward_mode, ops

Epilogue = Literal["none", "relu", "swiglu"]


def _call(
    operator: Any,
    operator_into: Any,
    out: Tensor | None,
    accumulate: bool,
    *inputs: Tensor | None,
    **options: Any,
) -> Tensor:
    if is_in_forward_mode():
        raise NotImplementedError("cubesmith: the operators have no forward-mode derivative")
    if out is None:
        if accumulate:
            raise ValueError("cubesmith: accumulate needs out")
        result: Tensor = operator(*inputs, **options)
        return result
    tensors = [it for it in (out, *inputs, *options.values()) if isinstance(it, Tensor)]
    if torch.is_grad_enabled() and any(it.requires_grad for it in tensors):
        raise RuntimeError("cubesmith: out= has no backward pass, but a tensor requires a gradient")
    operator_into(out, *inputs, **options, accumulate=accumulate)
    return out


def matmul(
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    *,
    trans_a: bool = False,
    trans_b: bool = False,
    fp32_output: bool = False,
    hf32: bool = False,
    epilogue: Epilogue = "none",
    batch_invariant: bool = False,
    out: Tensor | None = None,
    accumulate: bool = False,
) -> Tensor:
    """`epilogue(a @ b + bias)` of 16-bit or 32-bit floats with 2 to 6 axes, which broadcast."""
    return _call(
        ops.fused_matmul,
        ops.fused_matmul_,
        out,
        accumulate,
        a,
        b,
        bias,
        trans_a=trans_a,
        trans_b=trans_b,
        fp32_output=fp32_output,
        hf32=hf32,
        epilogue=epilogue,
        batch_invariant=batch_invariant,
    )


def quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor | None = None,
    *,
    pertoken_scale: Tensor | None = None,
    bias: Tensor | None = None,
    output_dtype: torch.dtype | None = None,
    x1_dtype: str | None = None,
    x2_dtype: str | None = None,
    epilogue: Epilogue = "none",
    batch_invariant: bool = False,
    out: Tensor | None = None,
    accumulate: bool = False,
) -> Tensor:
    """`x1 @ x2` of 8 bits or fewer. `scale` is x2's and `pertoken_scale` x1's, of any kind."""
    return _call(
        ops.quant_matmul,
        ops.quant_matmul_,
        out,
        accumulate,
        x1,
        x2,
        scale,
        pertoken_scale=pertoken_scale,
        bias=bias,
        output_dtype=output_dtype,
        x1_dtype=x1_dtype,
        x2_dtype=x2_dtype,
        epilogue=epilogue,
        batch_invariant=batch_invariant,
    )


def grouped_matmul(
    x: Tensor,
    weight: Tensor,
    group_list: Tensor,
    *,
    bias: Tensor | None = None,
    scale: Tensor | None = None,
    per_token_scale: Tensor | None = None,
    group_type: int = SPLIT_M,
    group_list_type: int = RUNNING_TOTALS,
    output_dtype: torch.dtype | None = None,
    x_dtype: str | None = None,
    weight_dtype: str | None = None,
    hf32: bool = False,
    epilogue: Epilogue = "none",
    batch_invariant: bool = False,
    out: Tensor | None = None,
    accumulate: bool = False,
) -> Tensor:
    """A product for each group of x's rows or, with `group_type=2`, for each stretch of K.

    `group_list` holds running totals or, with `group_list_type=1`, counts. Rows past the last
    group are not written.
    """
    return _call(
        ops.grouped_matmul,
        ops.grouped_matmul_,
        out,
        accumulate,
        x,
        weight,
        group_list,
        bias,
        scale,
        per_token_scale,
        group_type=group_type,
        group_list_type=group_list_type,
        output_dtype=output_dtype,
        x_dtype=x_dtype,
        weight_dtype=weight_dtype,
        hf32=hf32,
        epilogue=epilogue,
        batch_invariant=batch_invariant,
    )


def matmul_swiglu_quant(
    x: Tensor,
    weight: Tensor,
    weight_scale: Tensor,
    x_scale: Tensor,
    group_list: Tensor | None = None,
    *,
    bias: Tensor | None = None,
    group_list_type: int = RUNNING_TOTALS,
    output_dtype: torch.dtype | None = None,
    weight_dtype: str | None = None,
    batch_invariant: bool = False,
) -> tuple[Tensor, Tensor]:
    """SwiGLU of a quantised product, quantised as x is: its values, and their scales."""
    values, scales = ops.matmul_swiglu_quant(
        x,
        weight,
        weight_scale,
        x_scale,
        group_list,
        bias=bias,
        group_list_type=group_list_type,
        output_dtype=output_dtype,
        weight_dtype=weight_dtype,
        batch_invariant=batch_invariant,
    )
    return values, scales
