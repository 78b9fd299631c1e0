"""This bundle's matmul kernels, as PyTorch operators."""

from . import _autograd, _fakes
from ._library import BACKEND, DEVICE_TYPE, to_nz
from .catalog import capture
from .functional import grouped_matmul, matmul, matmul_swiglu_quant, quant_matmul
from .layers import Linear, Swap, swap_linears
from .timing import Comparison, case_names, compare, compare_case

__all__ = [
    "BACKEND",
    "DEVICE_TYPE",
    "Comparison",
    "Linear",
    "Swap",
    "capture",
    "case_names",
    "compare",
    "compare_case",
    "grouped_matmul",
    "matmul",
    "matmul_swiglu_quant",
    "quant_matmul",
    "swap_linears",
    "to_nz",
]

_fakes.register()
_autograd.register()
