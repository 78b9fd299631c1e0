#!/usr/bin/env python3
"""Rebuilds each case's result from the raw bytes of `verify --dump`, with NumPy and ml_dtypes.

    cubesmith generate examples/forms.csv --out forms
    cubesmith verify forms --dump tensors --format json > cases.json
    python3 examples/check_dump.py cases.json tensors

It shares nothing with the verifier, so it also shows how each tensor lies in GM. The default inputs
have exact sums, so results must be equal; only after an exponential may they be neighbours.
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

Array = NDArray[Any]

TYPES: dict[str, Any] = {
    "fp16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "fp32": np.float32,
    "hf32": np.float32,
    "int8": np.int8,
    "int32": np.int32,
    "int64": np.int64,
    "packed": np.uint64,
    "fp8_e4m3": ml_dtypes.float8_e4m3fn,
    "fp8_e5m2": ml_dtypes.float8_e5m2,
    "e8m0": ml_dtypes.float8_e8m0fnu,
}
MX_GROUP = 32
# ml_dtypes does not annotate it.
finfo: Any = ml_dtypes.finfo


class Disagreement(Exception):
    pass


def hif8(code: int) -> float:
    """A sign; a prefix that gives the exponent's width; the exponent; the fraction."""
    sign, bits = (-1 if code & 0x80 else 1), f"{code & 0x7F:07b}"
    if code & 0x7F == 0:
        return math.nan if code else 0.0
    if code & 0x7F == 0x6F:
        return sign * math.inf
    for prefix, width in {"11": 4, "10": 3, "01": 2, "001": 1, "0001": 0}.items():
        if bits.startswith(prefix):
            field, fraction = bits[len(prefix) :][:width], bits[len(prefix) + width :]
            exponent = int("1" + field[1:], 2) if field else 0
            exponent *= -1 if field.startswith("1") else 1
            return sign * math.ldexp(int("1" + fraction, 2), exponent - len(fraction))
    return sign * math.ldexp(1, int(bits, 2) - 23)


def decode(raw: Array, dtype: str) -> Array:
    """Every element of a buffer, gaps included."""
    if dtype == "hif8":
        return np.array([hif8(code) for code in range(256)]).take(raw)
    if not dtype.startswith("fp4"):
        return np.asarray(raw.view(TYPES[dtype]))
    nibbles = np.stack([raw & 15, raw >> 4], axis=-1).ravel()
    if dtype == "fp4_e2m1":
        return np.asarray(nibbles.view(ml_dtypes.float4_e2m1fn))
    return np.asarray(np.where(nibbles & 8, -0.25, 0.25) * (nibbles & 7))


def axes(text: str) -> list[int]:
    return [int(axis) for axis in text.split("x")]


def pad_to(size: int, unit: int) -> int:
    return -(-size // unit) * unit


@dataclass(frozen=True)
class Case:
    """One case of `verify --format json`, and its folder of tensors."""

    fields: dict[str, Any]
    folder: Path

    def __getitem__(self, key: str) -> Any:
        return self.fields[key]

    def load(self, name: str, dtype: str) -> Array:
        return decode(np.fromfile(self.folder / f"{name}.bin", np.uint8), dtype)

    def batch(self, name: str) -> list[int]:
        if self["groups"]:
            has_groups = name == {"m": "b", "k": "c"}[self["group_axis"]]
            return [self["groups"] if has_groups else 1]
        if name == "c":
            return list(
                np.broadcast_shapes(*(axes(self[f"batch_{it}"]) for it in "ab"))
            )
        return axes(self[f"batch_{name}"])

    def strided(self, name: str, flat: Array, rows: int, columns: int) -> Array:
        """A view of `flat` as `[*batch, rows, columns]`."""
        batch = self.batch(name)
        strides = ([0] * len(batch) + axes(self[f"stride_{name}"]))[-len(batch) :]
        shape, strides = [*batch, rows, columns], [*strides, self[f"ld{name}"], 1]
        last = sum((size - 1) * step for size, step in zip(shape, strides))
        if flat.size != (last + 1 if all(shape) else 0):
            raise Disagreement(f"{name}.bin has {flat.size} elements")
        return as_strided(flat, shape, [step * flat.itemsize for step in strides])

    def from_nz(self, flat: Array, rows: int, columns: int) -> Array:
        # A block has 32 bytes of A's type, which narrower weights are widened to.
        dtype = self["dtype"]
        width = 32 * decode(np.zeros(8, np.uint8), dtype).size // 8
        height, blocks = pad_to(rows, 16), pad_to(columns, width) // width
        batch = self.batch("b")
        padded = flat.reshape(*batch, blocks, height, width).swapaxes(-3, -2)
        padded = padded.reshape(*batch, height, blocks * width)
        if padded[..., rows:, :].any() or padded[..., columns:].any():
            raise Disagreement("the padding of b.bin is not zero")
        return padded[..., :rows, :columns]

    def operand(self, name: str) -> Array:
        """A as `[*batch, m, k]` or B as `[*batch, n, k]`, times any MX scales."""
        lines, k = self["m" if name == "a" else "n"], self["k"]
        k_is_last = bool(self[f"trans_{name}"]) == (name == "b")
        rows, columns = (lines, k) if k_is_last else (k, lines)
        dtype = self["dtype" if name == "a" else "dtype_b"]
        flat = self.load(name, dtype).astype(np.float64)
        if name == "b" and self["format_b"] == "nz":
            stored = self.from_nz(flat, rows, columns)
        else:
            stored = self.strided(name, flat, rows, columns)
        values = stored if k_is_last else stored.swapaxes(-1, -2)
        if self[f"scale_{name}"] != "mx":
            return values
        scales = self.load(f"scale_{name}", "e8m0").astype(np.float64)
        batch, pairs = self.batch(name), pad_to(k, 64) // 64
        if not k_is_last:
            scales = scales.reshape(*batch, pairs, lines, 2).swapaxes(-3, -2)
        scales = scales.reshape(*batch, lines, 2 * pairs)
        return np.asarray(values * scales.repeat(MX_GROUP, axis=-1)[..., :k])

    def groups(self) -> list[slice]:
        entries = self.load("group_list", "int64")
        ends = entries if self["group_list"] == "cumulative" else entries.cumsum()
        return [slice(start, end) for start, end in zip([0, *ends], ends)]


def finish(case: Case, sums: Array, rows: slice, group: int) -> Array:
    """The bias, the scales and the activation, as the vendor's operators order them."""

    def of_group(name: str, dtype: str) -> Array:
        is_shared = not case["groups"] or case["group_axis"] == "k"
        tensor = case.load(name, dtype).reshape(1 if is_shared else case["groups"], -1)
        return np.asarray(tensor[group])

    kind, epilogue = case["scale_dtype"], case["epilogue"]
    bias = (
        of_group("bias", case["bias_dtype"]).astype(np.float64) if case["bias"] else 0
    )
    is_late = (
        case["bias"] and kind in ("fp32", "bf16") and case["bias_dtype"] != "int32"
    )
    values = sums if is_late else sums + bias
    if kind is not None:
        words = of_group("scale_b", kind)
        is_packed = kind == "packed"
        by_b = words.astype(np.uint32).view(np.float32) if is_packed else words
        by_a = np.ones(1, np.float32)
        if case["scale_a"] != "none":
            by_a = case.load("scale_a", "fp32")
            by_a = by_a[rows, None] if case["scale_a"] == "token" else by_a
        values, by_b = values.astype(np.float32), by_b.astype(np.float32)
        has_one_scale = case["scale_b"] == "tensor" and case["scale_a"] != "token"
        if is_packed or (has_one_scale and not is_late and "swiglu" not in epilogue):
            cut = ((by_b * by_a).view(np.uint32) & 0xFFFFE000).view(np.float32)
            values = (values.clip(min=0) if epilogue == "relu" else values) * cut
            if case["out_dtype"] != "int8":
                return values
            offset = ((words >> 37 & 0x1FF).astype(np.int64) ^ 0x100) - 0x100
            return np.asarray(
                (np.rint(values).clip(-256, 255) + offset).clip(-128, 127)
            )
        values = values * by_b * by_a + np.float32(bias if is_late else 0)
    if "swiglu" in epilogue:
        left, right = np.split(values.astype(np.float64), 2, axis=-1)
        return np.asarray(left / (1 + np.exp(-left)) * right, np.float32)
    return values.clip(min=0) if epilogue == "relu" else values


def product(case: Case) -> Array:
    """C before its last rounding, as far down as the groups reach."""
    a, b = case.operand("a"), case.operand("b").swapaxes(-1, -2)
    if not case["groups"]:
        return finish(case, a @ b, slice(None), 0)
    if case["group_axis"] == "k":
        return np.stack([a[0, :, it] @ b[0, it] for it in case.groups()])
    groups = enumerate(case.groups())
    parts = [finish(case, a[:, rows] @ b[at], rows, at) for at, rows in groups]
    return np.concatenate(parts, axis=1)


def quantise(case: Case, values: Array) -> Array:
    """Checks `scale_c`, and divides by it."""
    *batch, rows, columns = values.shape
    if case["scale_a"] == "token":
        scales = case.load("scale_c", "fp32").reshape(*batch, -1, 1)[..., :rows, :]
        if not np.allclose(
            scales, abs(values).max(-1, keepdims=True) / 127, 1e-5, 1e-30
        ):
            raise Disagreement("scale_c differs")
        return np.asarray(np.rint(values / np.where(scales == 0, np.inf, scales)))
    width = pad_to(columns, 2 * MX_GROUP)
    stored = case.load("scale_c", "e8m0").reshape(*batch, -1, width // MX_GROUP)
    scales = stored[..., :rows, :].astype(np.float64)
    largest = float(finfo(TYPES[case["out_dtype"]]).max)

    def rounded(array: Array) -> Array:
        return array.astype(ml_dtypes.bfloat16).astype(np.float64)

    def scales_of(array: Array) -> Array:
        padded = np.zeros((*batch, rows, width))
        padded[..., :columns] = abs(rounded(array))
        peaks = padded.reshape(*scales.shape, MX_GROUP).max(-1).clip(min=2.0**-127)
        exponents = np.floor(np.log2(peaks)) - math.floor(math.log2(largest))
        return np.asarray(2.0 ** exponents.clip(min=-127))

    if np.all([scales != scales_of(values * it) for it in (0.99999, 1.00001)], 0).any():
        raise Disagreement("scale_c differs")
    divisors = scales.repeat(MX_GROUP, axis=-1)[..., :columns]
    return np.asarray((rounded(values) / divisors).clip(-largest, largest))


def check(case: Case) -> None:
    dtype, is_gated = case["out_dtype"], "swiglu" in case["epilogue"]
    after, before = case.load("c", dtype), case.load("c_before", dtype)
    shape = case["m"], case["n"] // (2 if is_gated else 1)
    values = product(case)
    places = case.strided("c", np.arange(after.size), *shape)[
        ..., : values.shape[-2], :
    ]
    if case["accumulate"]:
        values = values + before[places]
    if case["epilogue"] == "swiglu_quant" and values.size:
        values = quantise(case, values)

    expected = values.astype(TYPES[dtype]).astype(np.float64)
    error = abs(after[places].astype(np.float64) - expected)
    wrong = int((~(error == 0)).sum())
    if is_gated:
        # Another exponential may tip a rare value over to its neighbour.
        noise = 2.0**-20 * abs(expected) + 2.0**-100
        step = np.ones_like(expected)
        if dtype != "int8":
            info = finfo(TYPES[dtype])
            step = abs(expected) * float(info.eps) + float(info.smallest_subnormal)
        tipped = int((error > noise).sum())
        wrong = int((~(error <= step + noise)).sum())
        wrong = tipped if tipped > 1 + expected.size // 100 else wrong
    if wrong:
        raise Disagreement(f"{wrong} of {expected.size} elements differ")
    if (
        np.delete(after, places.ravel()).tobytes()
        != np.delete(before, places.ravel()).tobytes()
    ):
        raise Disagreement("bytes of c outside the result have changed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path, help="what verify --format json printed")
    parser.add_argument("dump", type=Path, help="the folder that --dump was given")
    args = parser.parse_args()
    cases = json.loads(args.results.read_text())["cases"]
    failures = 0
    for fields in cases:
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                check(Case(fields, args.dump / fields["name"]))
        except (Disagreement, OSError) as error:
            print(f"{fields['name']}: {error}")
            failures += 1
    print(f"NumPy agrees on {len(cases) - failures} of {len(cases)} cases")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
