"""The backward passes. Their products are the problems that `generate --gradients` adds."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from ._library import RUNNING_TOTALS, SPLIT_K, SPLIT_M, ops

Gradients = tuple[Tensor | None, ...]


@dataclass(frozen=True)
class _Operand:
    """A matrix as it is stored, and whether a product takes its transpose."""

    stored: Tensor
    is_transposed: bool = False

    @staticmethod
    def of(matrix: Tensor, is_transposed: bool) -> "_Operand":
        """Looks through a transposed view, as the forward pass does."""
        if matrix.stride(-1) != 1 and matrix.stride(-2) == 1 and matrix.shape[-1] > 1:
            return _Operand(matrix.mT, not is_transposed)
        return _Operand(matrix, is_transposed)

    def transposed(self) -> "_Operand":
        return _Operand(self.stored, not self.is_transposed)

    def view(self) -> Tensor:
        return self.stored.mT if self.is_transposed else self.stored


class _Product(Protocol):
    def __call__(self, a: _Operand, b: _Operand, /) -> Tensor: ...


# Each computes the gradient in the layout of its operand, and returns it as the product takes it.
def _gradient_of_a(product: _Product, a: _Operand, b: _Operand, of_c: _Operand) -> Tensor:
    return product(b, of_c.transposed()).mT if a.is_transposed else product(of_c, b.transposed())


def _gradient_of_b(product: _Product, a: _Operand, b: _Operand, of_c: _Operand) -> Tensor:
    return product(of_c.transposed(), a).mT if b.is_transposed else product(a.transposed(), of_c)


def _before_relu(gradient: Tensor, output: Tensor) -> Tensor:
    return gradient.masked_fill(output <= 0, 0)


def _before_swiglu(gradient: Tensor, sums: Tensor) -> Tensor:
    left, right = sums.float().chunk(2, -1)
    gate = left.sigmoid()
    of_left = gradient * right * gate * (1 + left * (1 - gate))
    return torch.cat([of_left, gradient * left * gate], -1)


def _save(
    ctx: Any, inputs: tuple[Any, ...], keyword_only_inputs: dict[str, Any], output: Tensor
) -> None:
    ctx.options = keyword_only_inputs
    ctx.epilogue = keyword_only_inputs.get("epilogue", "none")
    ctx.save_for_backward(*inputs, output if ctx.epilogue == "relu" else None)


def _dense_backward(ctx: Any, gradient: Tensor) -> Gradients:
    given_a, given_b, bias, output = ctx.saved_tensors
    options = {key: ctx.options[key] for key in ("trans_a", "trans_b", "fp32_output", "hf32")}
    if ctx.epilogue == "relu":
        gradient = _before_relu(gradient, output)
    elif ctx.epilogue == "swiglu":
        gradient = _before_swiglu(gradient, ops._matmul_or_torch(given_a, given_b, bias, **options))

    def product(a: _Operand, b: _Operand) -> Tensor:
        transposes = {"trans_a": a.is_transposed, "trans_b": b.is_transposed}
        c: Tensor = ops._matmul_or_torch(a.stored, b.stored, **transposes, hf32=options["hf32"])
        return c

    def as_given(result: Tensor, given: Tensor, is_transposed: bool) -> Tensor:
        return (result.mT if is_transposed else result).sum_to_size(given.shape)

    a, b = _Operand.of(given_a, options["trans_a"]), _Operand.of(given_b, options["trans_b"])
    of_c = _Operand(gradient.to(given_a.dtype))
    of_a = of_b = of_bias = None
    if ctx.needs_input_grad[0]:
        of_a = as_given(_gradient_of_a(product, a, b, of_c), given_a, options["trans_a"])
    if ctx.needs_input_grad[1]:
        batch = given_b.shape[:-2]
        if math.prod(batch) == 1 and not a.is_transposed:
            # One long sum takes the place of a product for each batch.
            a, of_c = _Operand(a.stored.flatten(0, -2)), _Operand(of_c.stored.flatten(0, -2))
            of_b = _gradient_of_b(product, a, b, of_c)[(None,) * len(batch)]
        else:
            of_b = _gradient_of_b(product, a, b, of_c)
        of_b = as_given(of_b, given_b, options["trans_b"])
    if bias is not None and ctx.needs_input_grad[2]:
        of_bias = gradient.flatten(0, -2).sum(0, dtype=torch.float32).to(bias.dtype)
    return of_a, of_b, of_bias


def _group_of_each_row(group_list: Tensor, list_type: int, rows: int) -> Tensor:
    """The rows past the last group get the number of groups."""
    is_totals = list_type == RUNNING_TOTALS
    ends = group_list.cummax(0).values if is_totals else group_list.clamp(min=0).cumsum(0)
    return torch.searchsorted(ends, torch.arange(rows, device=ends.device), right=True)


def _grouped_backward(ctx: Any, gradient: Tensor) -> Gradients:
    x, weight, group_list, bias, _, _, output = ctx.saved_tensors
    if x.element_size() == 1:
        raise NotImplementedError("cubesmith: a quantised product has no backward pass")
    options = {key: ctx.options[key] for key in ("group_list_type", "hf32")}
    if ctx.epilogue == "relu":
        gradient = _before_relu(gradient, output)
    elif ctx.epilogue == "swiglu":
        output_dtype = ctx.options["output_dtype"]
        sums = ops.grouped_matmul(x, weight, group_list, bias, output_dtype=output_dtype, **options)
        gradient = _before_swiglu(gradient, sums)

    def product(a: _Operand, b: _Operand) -> Tensor:
        axis = SPLIT_K if a.is_transposed else SPLIT_M
        c: Tensor = ops.grouped_matmul(a.view(), b.view(), group_list, group_type=axis, **options)
        return c

    along_k = ctx.options["group_type"] == SPLIT_K
    a = _Operand(x.mT, True) if along_k else _Operand(x)
    b = _Operand(weight) if along_k else _Operand.of(weight, False)
    of_c = _Operand(gradient.to(x.dtype))
    groups = group_list.shape[0]
    group_of = _group_of_each_row(group_list, options["group_list_type"], a.stored.shape[0])
    # No kernel writes these rows.
    unused = (group_of == groups).unsqueeze(1)
    of_x = of_weight = of_bias = None
    if ctx.needs_input_grad[0]:
        of_x = _gradient_of_a(product, a, b, of_c).masked_fill(unused.mT if along_k else unused, 0)
    if ctx.needs_input_grad[1]:
        of_weight = _gradient_of_b(product, a, b, of_c)
        of_weight = of_weight.masked_fill(unused, 0) if along_k else of_weight
    if bias is not None and ctx.needs_input_grad[3]:
        totals = gradient.new_zeros([groups + 1, bias.shape[-1]], dtype=torch.float32)
        of_bias = totals.index_add(0, group_of, gradient.float())[:groups].to(bias.dtype)
    return of_x, of_weight, None, of_bias, None, None


def register() -> None:
    for operator in (ops.matmul, ops.fused_matmul, ops._matmul_or_torch):
        torch.library.register_autograd(operator.default, _dense_backward, setup_context=_save)
    grouped = ops.grouped_matmul.default
    torch.library.register_autograd(grouped, _grouped_backward, setup_context=_save)
