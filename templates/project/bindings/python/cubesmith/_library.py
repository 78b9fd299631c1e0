"""Loads the bundle's library, which was built for the NPU or as the CPU build."""

import importlib
import warnings
from pathlib import Path
from typing import Any, Final, cast

import torch

FOLDER: Final = Path(__file__).parent
_CPU_LIBRARY: Final = FOLDER / "libcubesmith_torch_cpu.so"
_NPU_LIBRARY: Final = FOLDER / "libcubesmith_torch.so"
_FRACTAL_NZ: Final = 29

IS_CPU_BUILD: Final = _CPU_LIBRARY.exists()
BACKEND: Final = "cpu-reference" if IS_CPU_BUILD else "npu"
DEVICE_TYPE: Final = "cpu" if IS_CPU_BUILD else "npu"

# torch_npu's numbers for `group_type` and `group_list_type`.
SPLIT_M: Final = 0
SPLIT_K: Final = 2
RUNNING_TOTALS: Final = 0
COUNTS: Final = 1

ops: Any = torch.ops.cubesmith


def _load() -> None:
    library = _CPU_LIBRARY if IS_CPU_BUILD else _NPU_LIBRARY
    if not library.exists():
        raise ImportError(f"{FOLDER} holds sources only; install the bundle's folder with pip")
    # A second definition of an operator would abort the process.
    if hasattr(ops, "matmul") and str(library.resolve()) not in torch.ops.loaded_libraries:
        raise ImportError(
            "another library already defines torch.ops.cubesmith; "
            "generate one of the two bundles with --prefix"
        )
    if IS_CPU_BUILD:
        warnings.warn(
            "cubesmith: this is the CPU build, for testing an integration. "
            "It runs no kernel, and is slow.",
            stacklevel=2,
        )
    else:
        importlib.import_module("torch_npu")
    torch.ops.load_library(str(library))  # type: ignore[no-untyped-call]


def is_in_forward_mode() -> bool:
    """Whether tangents are being carried, which torch would drop in silence at our operators."""
    return torch.autograd.forward_ad._current_level >= 0


def to_nz(weight: torch.Tensor) -> torch.Tensor:
    """A copy of `weight` in FRACTAL_NZ, which selects the kernels of `format_b=nz`."""
    if weight.dim() < 2:
        raise ValueError(f"a weight needs two axes or more, not the shape {list(weight.shape)}")
    if IS_CPU_BUILD:
        return cast(torch.Tensor, ops._to_nz(weight.detach()))
    torch_npu = importlib.import_module("torch_npu")
    converted: torch.Tensor = torch_npu.npu_format_cast(weight.detach().contiguous(), _FRACTAL_NZ)
    if torch_npu.get_npu_format(converted) != _FRACTAL_NZ:
        raise RuntimeError("torch_npu kept ND; set torch.npu.config.allow_internal_format = True")
    return converted


_load()
