"""Runs a model once, and writes the catalog of its matmuls. This file needs only torch."""

import contextlib
import csv
import math
import os
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

_COLUMNS = (
    *("name", "m", "n", "k", "batch_a", "batch_b", "dtype", "out_dtype", "trans_a", "trans_b"),
    *("bias", "lda", "ldb", "stride_a", "stride_b", "groups", "group_list", "count"),
)
_TYPES = {torch.float16: "fp16", torch.bfloat16: "bf16", torch.float32: "fp32", torch.int8: "int8"}
_MOST_BATCH_AXES = 4
# Operators that multiply matrices, by their names.
_PRODUCT = re.compile(r"matmul|linear$|(^|_)(add|badd|addb)?b?m[mv](_|$)")

Cells = dict[str, str | int]


class _Unlisted(Exception):
    """Says why a product has no row."""


def _joined(axes: Sequence[int]) -> str:
    return "x".join(map(str, axes)) or "1"


def _layout(name: str, matrix: Tensor) -> Cells:
    """How an operand lies. A view that no kernel reads counts as its dense copy."""
    is_transposed = matrix.stride(-1) != 1 and matrix.stride(-2) == 1
    stored = matrix.mT if is_transposed else matrix
    *batch, rows, columns = stored.shape
    pitch = stored.stride(-2) if rows > 1 else columns
    cells: Cells = {f"batch_{name}": _joined(batch), f"trans_{name}": int(is_transposed)}
    if stored.is_contiguous() or stored.stride(-1) != 1 or pitch < columns:
        return cells
    strides = _joined(stored.stride()[:-2]) if math.prod(batch) > 1 else ""
    return {**cells, f"ld{name}": pitch, f"stride_{name}": strides}


def _product(a: Tensor, b: Tensor, result: Tensor, has_bias: bool = False) -> Cells:
    # Under autocast only the result shows the type that was multiplied.
    dtype = result.dtype if a.dtype != b.dtype or result.element_size() < 4 else a.dtype
    if dtype not in _TYPES:
        raise _Unlisted(f"in {dtype}")
    a, b = a.unsqueeze(0) if a.dim() == 1 else a, b.unsqueeze(1) if b.dim() == 1 else b
    if max(a.dim(), b.dim()) > _MOST_BATCH_AXES + 2:
        raise _Unlisted(f"with more than {_MOST_BATCH_AXES} batch axes")
    sizes: Cells = {"m": a.shape[-2], "n": b.shape[-1], "k": a.shape[-1], "bias": int(has_bias)}
    out_dtype = "fp32" if result.dtype == torch.float32 != dtype else ""
    types: Cells = {"dtype": _TYPES[dtype], "out_dtype": out_dtype}
    return {**sizes, **types, **_layout("a", a), **_layout("b", b)}


def _linear(result: Tensor, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Cells:
    """As the package's layer runs it: one matrix of rows, whatever the input's axes."""
    rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1])
    rows = rows if rows.stride(-1) == 1 else rows.contiguous()
    weight = weight.unsqueeze(0) if weight.dim() == 1 else weight
    # The strides of a weight with one column would fit either way round.
    transposed: Cells = {"trans_b": 1} if weight.is_contiguous() else {}
    return {**_product(rows, weight.mT, result, bias is not None), **transposed}


def _operator(name: str, result: Tensor, args: Sequence[Any]) -> Cells:
    if name == "aten::linear":
        return _linear(result, *args)
    if name in ("aten::mm", "aten::bmm", "aten::matmul", "aten::mv", "aten::_int_mm"):
        return _product(args[0], args[1], result)
    if name in ("aten::addmm", "aten::baddbmm"):
        return _product(args[1], args[2], result, args[0].shape == result.shape[-1:])
    if name == "aten::_grouped_mm" and (args[0].dim(), args[1].dim()) == (2, 3):
        groups: Cells = {"batch_b": 1, "groups": args[1].shape[0], "group_list": "cumulative"}
        return {**_product(args[0].contiguous(), args[1], result), **groups}
    raise _Unlisted("that only a profile describes")


class _Recorder:
    def __init__(self) -> None:
        self.rows: dict[tuple[tuple[str, str | int], ...], Cells] = {}
        self.unlisted: Counter[str] = Counter()
        self.modules: list[str] = []
        self.is_paused = False

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        was_paused, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = was_paused

    def add(self, operator: str, describe: Callable[[], Cells]) -> None:
        try:
            cells = describe()
        except _Unlisted as reason:
            self.unlisted[f"{operator} {reason}"] += 1
            return
        name = self.modules[-1] if self.modules else ""
        first: Cells = {"name": name or operator.split("::")[-1], **cells, "count": 0}
        row = self.rows.setdefault(tuple(sorted(cells.items())), first)
        row["count"] = int(row["count"]) + 1

    @contextlib.contextmanager
    def naming(self, model: Callable[..., Any]) -> Iterator[None]:
        """Follows which of the model's modules is running."""
        modules = model.named_modules() if isinstance(model, nn.Module) else ()
        names = {module: name for name, module in modules}

        def enter(module: nn.Module, *_: Any) -> None:
            self.modules.append(names.get(module, type(module).__name__))

        def leave(*_: Any) -> None:
            del self.modules[-1:]

        hooks = nn.modules.module
        with (
            hooks.register_module_forward_pre_hook(enter),
            hooks.register_module_forward_hook(leave, always_call=True),
        ):
            yield


class _Functions(TorchFunctionMode):
    """Takes two functions whole, since each device breaks them into other operators."""

    def __init__(self, recorder: _Recorder) -> None:
        self.recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func not in (functional.linear, functional.scaled_dot_product_attention):
            return func(*args, **kwargs)
        with self.recorder.paused():
            result = func(*args, **kwargs)
            if func is functional.linear:
                self.recorder.add("linear", lambda: _linear(result, *args, **kwargs))
        return result


class _Operators(TorchDispatchMode):
    def __init__(self, recorder: _Recorder) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.recorder = recorder

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func._schema.name
        with self.recorder.paused():
            result = func(*args, **(kwargs or {}))
        if not self.recorder.is_paused and _PRODUCT.search(name.split("::")[-1]):
            self.recorder.add(name, lambda: _operator(name, result, args))
        return result


def _unique_text(name: str, taken: set[str]) -> str:
    """A name that no row has yet, and that no spreadsheet runs."""
    stem = candidate = unicodedata.normalize("NFC", name).replace("\0", "").strip() or "matmul"
    uses = 1
    while candidate in taken:
        uses += 1
        candidate = f"{stem}_{uses}"
    taken.add(candidate)
    return f"'{candidate}" if candidate.lstrip("'").startswith(tuple("=+-@")) else candidate


def _write(path: Path, rows: list[Cells]) -> None:
    columns = [it for it in _COLUMNS if any(row.get(it, "") != "" for row in rows)]
    taken: set[str] = set()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows({**row, "name": _unique_text(str(row["name"]), taken)} for row in rows)


def capture(
    path: str | os.PathLike[str], model: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> int:
    """Calls `model(*args, **kwargs)`, writes its matmuls to `path`, and returns how many differ.

    The tensors may be on any device, or on `meta`. A warning counts the products that get no row.
    """
    recorder = _Recorder()
    # In inference mode, einsum and its like would not be broken into their products.
    with (
        torch.inference_mode(False),
        torch.no_grad(),
        recorder.naming(model),
        _Functions(recorder),
        _Operators(recorder),
    ):
        model(*args, **kwargs)
    for what, calls in recorder.unlisted.items():
        warnings.warn(f"the catalog leaves out {calls} call(s) of {what}", stacklevel=2)
    if not recorder.rows:
        raise ValueError(f"the model ran no matmul that a catalog can list, so {path} is unwritten")
    _write(Path(path), list(recorder.rows.values()))
    return len(recorder.rows)
