"""The catalog's types, as tensors hold them."""

from typing import Final

import torch

# Values along K under one pair of MX scales.
MX_PAIR: Final = 64

# Those that some release of torch lacks are bytes.
TORCH_TYPES: Final = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp32": torch.float32,
    "hf32": torch.float32,
    "int8": torch.int8,
    "int32": torch.int32,
    "fp8_e4m3": torch.float8_e4m3fn,
    "fp8_e5m2": torch.float8_e5m2,
    "hif8": torch.uint8,
    "fp4_e2m1": torch.uint8,
    "fp4_e1m2": torch.uint8,
}


def is_four_bit(type_name: str) -> bool:
    """By its name in a catalog or in torch."""
    return type_name.startswith(("fp4", "torch.float4"))
