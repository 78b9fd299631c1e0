#!/usr/bin/env python3
"""Measures how `plan` and `generate` grow from a catalog of 1,000 rows to one of 10,000.

    cargo build --release && python3 examples/catalog_scale.py target/release/cubesmith

Each figure is the best of three tries, and each ratio is of two figures from this run.
"""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

SMALL, LARGE = 1_000, 10_000
TRIES = 3


def catalog(rows: int) -> str:
    """Log-uniform sizes. A longer catalog starts with the rows of a shorter one."""
    source = random.Random(1)
    lines = ["batch,m,n,k,dtype,trans_b,bias"]
    for _ in range(rows):
        sizes = [round(most ** source.random()) for most in (256, 8192, 8192, 8192)]
        dtype = source.choice(["fp16", "bf16", "fp32"])
        lines.append(",".join(map(str, [*sizes, dtype, *source.choices("01", k=2)])))
    return "\n".join(lines) + "\n"


def usage(command: list[str]) -> tuple[float, float]:
    """Seconds of processor time, and peak MiB."""
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def measure(binary: str, command: str, rows: int, folder: Path) -> tuple[float, float]:
    path = folder / f"{rows}.csv"
    path.write_text(catalog(rows))
    tries = []
    for attempt in range(TRIES):
        out = (
            ["--out", str(folder / f"{rows}-{attempt}")]
            if command == "generate"
            else []
        )
        tries.append(usage([binary, command, str(path), *out]))
    return min(seconds for seconds, _ in tries), min(peak for _, peak in tries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command in ("plan", "generate"):
            small, large = (
                measure(binary, command, rows, folder) for rows in (SMALL, LARGE)
            )
            for unit, before, after in zip(
                ("processor s", "MiB"), small, large, strict=True
            ):
                print(
                    f"{command}: {before:.2f} -> {after:.2f} {unit}, {after / before:.1f} times"
                )
        bundle = folder / f"{LARGE}-0"
        keys = (bundle / "host/tiling_keys.h").read_text().count("constexpr")
        kernels = len(list(bundle.glob("kernel/*.asc")))
        print(f"{LARGE} rows: {kernels} kernel files for {keys} tiling keys")


if __name__ == "__main__":
    main()
