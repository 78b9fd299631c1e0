"""The catalog's cases, each with random tensors of its form."""

import functools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ._library import COUNTS, DEVICE_TYPE, FOLDER, RUNNING_TOTALS, SPLIT_K, SPLIT_M, to_nz
from ._types import MX_PAIR, TORCH_TYPES, is_four_bit
from .functional import grouped_matmul, matmul, matmul_swiglu_quant, quant_matmul

# Under the names of the catalog's columns.
Problem = dict[str, Any]
Call = Callable[[], Tensor]

# Makes Fixpipe's int8 output signed.
_SIGNED = 1 << 46


def _with_defaults(given: Problem) -> Problem:
    """The manifest leaves out the columns that have their default."""
    dtype, out_dtype = given["dtype"], given["out_dtype"]
    dtype_b = given.get("dtype_b") or dtype
    is_narrow = TORCH_TYPES[dtype].itemsize == 1 and is_four_bit(dtype) == is_four_bit(dtype_b)
    takes_fp32_scales = "scale_a" in given or (dtype, out_dtype) == ("int8", "bf16")
    return {
        "dtype_b": dtype_b,
        "bias_dtype": "int32" if dtype == "int8" else "fp32" if is_narrow else out_dtype,
        "scale_a": "none",
        "scale_b": "none",
        "scale_dtype": "fp32" if takes_fp32_scales else "packed",
        "groups": 0,
        "group_axis": "m",
        "group_list": "counts",
        "epilogue": "none",
        "accumulate": False,
        "batch_invariant": False,
        **given,
    }


@functools.cache
def problems() -> dict[str, Problem]:
    manifest = json.loads((FOLDER / "manifest.json").read_text(encoding="utf-8"))
    return {
        case["name"]: {**_with_defaults(case["problem"]), "group_rows": case.get("group_rows")}
        for case in manifest["cases"]
    }


def _axes(text: str) -> list[int]:
    return [int(axis) for axis in text.split("x")]


def _values(count: int, type_name: str) -> Tensor:
    """Finite, and small enough that no sum overflows."""
    dtype = TORCH_TYPES[type_name]
    if dtype.is_floating_point:
        return torch.randn(count).to(dtype).to(DEVICE_TYPE)
    # These codes of hif8 lie between 1/2 and 4.
    low, high = (8, 32) if type_name == "hif8" else (-8, 8) if dtype.is_signed else (0, 256)
    return torch.randint(low, high, [count], dtype=dtype).to(DEVICE_TYPE)


def _stored(problem: Problem, name: str, shape: list[int], type_name: str) -> Tensor:
    """Tensor `name`, in the case's pitch and strides."""
    *batch, rows, columns = shape
    pitch = problem.get(f"ld{name}", columns)
    strides = [rows * pitch * math.prod(batch[axis + 1 :]) for axis in range(len(batch))]
    if given := problem.get(f"stride_{name}"):
        strides = ([0] * len(batch) + _axes(given))[len(_axes(given)) :]
    strides.append(pitch)
    if is_four_bit(type_name):
        if columns % 2:
            raise ValueError("a tensor cannot hold an odd number of 4-bit values in a row")
        shape, strides = [*batch, rows, columns // 2], [stride // 2 for stride in strides]
    strides.append(1)
    last = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    return _values(last + 1 if all(shape) else 0, type_name).as_strided(shape, strides)


def _batch(problem: Problem, name: str) -> list[int]:
    if problem["groups"]:
        holder = "b" if problem["group_axis"] == "m" else "c"
        return [problem["groups"]] if name == holder else []
    if name == "c":
        a, b = (_batch(problem, it) for it in "ab")
        return list(torch.broadcast_shapes(a, b))  # type: ignore[no-untyped-call]
    axes = _axes(problem[f"batch_{name}"])
    return [] if axes == [1] else axes


def _operand(problem: Problem, name: str, rows: int, columns: int, type_name: str) -> Tensor:
    is_transposed = problem[f"trans_{name}"]
    matrix = [columns, rows] if is_transposed else [rows, columns]
    stored = _stored(problem, name, _batch(problem, name) + matrix, type_name)
    stored = to_nz(stored) if problem.get(f"format_{name}") == "nz" else stored
    return stored.mT if is_transposed else stored


def _mx_scales(problem: Problem, name: str) -> Tensor:
    pairs = -(-problem["k"] // MX_PAIR)
    matrix = [problem["m"], pairs] if name == "a" else [pairs, problem["n"]]
    is_transposed = problem[f"trans_{name}"]
    shape = [*_batch(problem, name), *(matrix[::-1] if is_transposed else matrix), 2]
    stored = torch.randint(124, 128, shape, dtype=torch.uint8).to(DEVICE_TYPE)
    return stored.transpose(-2, -3) if is_transposed else stored


def _of_each_group(problem: Problem, count: int) -> list[int]:
    return [*_batch(problem, "b"), count] if problem["groups"] else [count]


def _scales(problem: Problem, name: str) -> Tensor | None:
    kind = problem[f"scale_{name}"]
    if kind in ("none", "mx"):
        return _mx_scales(problem, name) if kind == "mx" else None
    count = {"tensor": 1, "token": problem["m"], "channel": problem["n"]}[kind]
    if name == "a":
        return torch.randint(-2, 1, [count]).float().exp2().to(DEVICE_TYPE)
    # Powers of two, which Fixpipe keeps whole, near 1 / sqrt(k).
    exponents = torch.randint(-2, 1, _of_each_group(problem, count))
    scales: Tensor = (exponents - problem["k"].bit_length() // 2).float().exp2()
    if problem["scale_dtype"] == "packed":
        return (scales.view(torch.int32).long() | _SIGNED).to(DEVICE_TYPE)
    return scales.to(TORCH_TYPES[problem["scale_dtype"]]).to(DEVICE_TYPE)


def _routing(problem: Problem) -> list[int]:
    groups, capacity = problem["groups"], problem[problem["group_axis"]]
    even = [capacity // groups + (group < capacity % groups) for group in range(groups)]
    return list(problem["group_rows"] or even)


@dataclass(frozen=True)
class Inputs:
    """`a` is `[..., m, k]` and `b` is `[..., k, n]`: a transposed one is a view."""

    problem: Problem
    a: Tensor
    b: Tensor
    bias: Tensor | None
    scale_a: Tensor | None
    scale_b: Tensor | None
    group_list: Tensor | None
    # Only where the case accumulates, or gives C a layout.
    out: Tensor | None

    @staticmethod
    def draw(problem: Problem) -> "Inputs":
        m, n, k = problem["m"], problem["n"], problem["k"]
        bias = group_list = out = None
        if problem["bias"]:
            shape = _of_each_group(problem, n)
            bias = _values(math.prod(shape), problem["bias_dtype"]).view(shape)
        if problem["groups"]:
            counts = torch.tensor(_routing(problem))
            entries = counts if problem["group_list"] == "counts" else counts.cumsum(0)
            group_list = entries.to(DEVICE_TYPE)
        if problem["accumulate"] or "ldc" in problem or "stride_c" in problem:
            columns = n // 2 if problem["epilogue"].startswith("swiglu") else n
            out = _stored(problem, "c", [*_batch(problem, "c"), m, columns], problem["out_dtype"])
        a = _operand(problem, "a", m, k, problem["dtype"])
        b = _operand(problem, "b", k, n, problem["dtype_b"])
        scale_a, scale_b = _scales(problem, "a"), _scales(problem, "b")
        return Inputs(problem, a, b, bias, scale_a, scale_b, group_list, out)

    @property
    def written_rows(self) -> int:
        """The rows past the last group hold anything."""
        is_routed = self.problem["groups"] and self.problem["group_axis"] == "m"
        return sum(_routing(self.problem)) if is_routed else int(self.problem["m"])

    @property
    def output_dtype(self) -> torch.dtype:
        return TORCH_TYPES[self.problem["out_dtype"]]

    @property
    def group_type(self) -> int:
        return SPLIT_K if self.problem["group_axis"] == "k" else SPLIT_M

    @property
    def group_list_type(self) -> int:
        return COUNTS if self.problem["group_list"] == "counts" else RUNNING_TOTALS

    def name_of_bytes(self, column: str) -> str | None:
        """The type in that column, unless torch has one for it."""
        name: str = self.problem[column]
        return name if TORCH_TYPES[name] == torch.uint8 else None


def our_call(it: Inputs) -> Call:
    """The bundle's operator. Of `swiglu_quant` it gives the values."""
    problem = it.problem
    a_type, b_type = it.name_of_bytes("dtype"), it.name_of_bytes("dtype_b")
    options = {"bias": it.bias, "batch_invariant": problem["batch_invariant"]}
    if problem["epilogue"] == "swiglu_quant":
        assert it.scale_a is not None and it.scale_b is not None
        tensors = (it.a, it.b, it.scale_b, it.scale_a, it.group_list)
        options |= {"group_list_type": it.group_list_type, "output_dtype": it.output_dtype}
        return lambda: matmul_swiglu_quant(*tensors, weight_dtype=b_type, **options)[0]
    options |= {"epilogue": problem["epilogue"], "out": it.out, "accumulate": problem["accumulate"]}
    hf32 = problem["dtype"] == "hf32"
    if it.group_list is not None:
        options |= {"scale": it.scale_b, "per_token_scale": it.scale_a, "hf32": hf32}
        options |= {"group_type": it.group_type, "group_list_type": it.group_list_type}
        options |= {"output_dtype": it.output_dtype, "x_dtype": a_type, "weight_dtype": b_type}
        return functools.partial(grouped_matmul, it.a, it.b, it.group_list, **options)
    if it.a.element_size() == 1:
        options |= {"output_dtype": it.output_dtype, "x1_dtype": a_type, "x2_dtype": b_type}
        options |= {"scale": it.scale_b, "pertoken_scale": it.scale_a}
        return functools.partial(quant_matmul, it.a, it.b, **options)
    fp32_output = it.output_dtype == torch.float32
    return functools.partial(matmul, it.a, it.b, fp32_output=fp32_output, hf32=hf32, **options)
