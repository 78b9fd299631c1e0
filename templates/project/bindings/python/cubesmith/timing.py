"""Times the bundle's kernels against the vendor's operators, on this machine."""

import contextlib
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch

from ._cases import Call, Inputs, our_call, problems
from ._library import DEVICE_TYPE, IS_CPU_BUILD
from ._vendor import vendors_call

_ROUNDS = 5
_CALLS_IN_A_ROUND = 10
# Filling this much, this often, keeps the device busy while the host queues a round.
_BALLAST_BYTES = 256 << 20
_BALLAST_FILLS = 16


@dataclass(frozen=True)
class Comparison:
    """Microseconds a call, and the results' largest difference over the vendor's largest value."""

    ours_us: float
    vendor_us: float
    difference: float

    @property
    def speedup(self) -> float:
        return self.vendor_us / self.ours_us


def _host_round_us(call: Call) -> float:
    start = time.perf_counter()
    for _ in range(_CALLS_IN_A_ROUND):
        call()
    return 1e6 * (time.perf_counter() - start)


def _device_round_us(call: Call) -> float:
    device = torch.get_device_module(DEVICE_TYPE)
    start, end = device.Event(enable_timing=True), device.Event(enable_timing=True)
    ballast = torch.empty(_BALLAST_BYTES, dtype=torch.int8, device=DEVICE_TYPE)
    for _ in range(_BALLAST_FILLS):
        ballast.zero_()
    # Brings the inputs back to L2.
    call()
    start.record()
    for _ in range(_CALLS_IN_A_ROUND):
        call()
    end.record()
    end.synchronize()
    return 1e3 * float(start.elapsed_time(end))


def compare(ours: Call, vendors: Call, *, rows: int | None = None) -> Comparison:
    """Times two calls that should give the same tensor, in alternating rounds.

    With `rows`, only so many of the result's first rows are compared.
    """
    round_us = _host_round_us if IS_CPU_BUILD else _device_round_us
    with torch.no_grad():
        got, expected = ours().cpu().float(), vendors().cpu().float()
        if got.shape != expected.shape:
            raise ValueError(f"the calls give shapes {list(got.shape)} and {list(expected.shape)}")
        if rows is not None:
            got, expected = got[..., :rows, :], expected[..., :rows, :]
        if got.numel() == 0:
            raise ValueError("the result is empty, so there is nothing to time")
        largest = expected.abs().max().clamp(min=torch.finfo(torch.float32).tiny)
        difference = float((got - expected).abs().max() / largest)
        ours_us, vendor_us = [], []
        for _ in range(_ROUNDS):
            ours_us.append(round_us(ours) / _CALLS_IN_A_ROUND)
            vendor_us.append(round_us(vendors) / _CALLS_IN_A_ROUND)
    return Comparison(statistics.median(ours_us), statistics.median(vendor_us), difference)


def case_names() -> list[str]:
    """The catalog's cases, in its order."""
    return list(problems())


@contextlib.contextmanager
def _hf32_in_torch(is_allowed: bool) -> Iterator[None]:
    if IS_CPU_BUILD:
        yield
        return
    settings = torch.get_device_module(DEVICE_TYPE).matmul
    before, settings.allow_hf32 = settings.allow_hf32, is_allowed
    try:
        yield
    finally:
        settings.allow_hf32 = before


def compare_case(name: str) -> Comparison:
    """Times a case on random inputs. A range is taken at its largest M.

    Raises ValueError if the vendor has no operator for it.
    """
    if name not in problems():
        raise ValueError(f"no case is named {name!r}")
    inputs = Inputs.draw(problems()[name])
    with _hf32_in_torch(inputs.problem["dtype"] == "hf32"):
        return compare(our_call(inputs), vendors_call(inputs), rows=inputs.written_rows)
