#!/usr/bin/env python3
"""Measures what ranges and undeclared sizes cost: in modelled time, generating and the look-up.

    cargo build --release && python3 examples/range_quality.py target/release/cubesmith

Each ratio is of two figures from this run.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from catalog_scale import SMALL, TRIES, catalog, usage

ROOT = Path(__file__).resolve().parent.parent
NOT_A_WEIGHT = {"name", "m", "count", "note", "source"}
LOOKUP = """
#include <cstdio>
#include <ctime>
#include "cubesmith.h"
int main() {
    cubesmith_problem problem;
    if (cubesmith_case_problem(0, &problem) != 0) return 1;
    cubesmith_plan plan;
    const std::clock_t start = std::clock();
    for (long call = 0; call < 200000; ++call) {
        problem.m = 1 + call * 7919 % 8191;
        if (cubesmith_get_plan(&problem, &plan, nullptr, 0) != 0) return 1;
    }
    std::printf("%f", 1e9 * (std::clock() - start) / CLOCKS_PER_SEC / 200000);
}
"""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"failed: {command[:4]}\n{done.stdout}{done.stderr}")
    return done.stdout


def weights(path: Path, most: int) -> list[str]:
    """Distinct unbatched weights of a catalog, as the keys of a `--shape` without m."""
    found = set()
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            if {row.get("batch_a") or "1", row.get("batch_b") or "1"} == {"1"}:
                cells = [it for it in row.items() if it[0] not in NOT_A_WEIGHT]
                found.add(",".join(f"{key}={value}" for key, value in cells))
    return random.Random(1).sample(sorted(found), min(most, len(found)))


def shapes(keys: list[str]) -> list[str]:
    return [f"--shape={it}" for it in keys]


def modelled(binary: str, *arguments: str | Path) -> list[float]:
    results = json.loads(run(binary, *arguments, "--timing-only", "--format=json"))
    return [case["time_us"] for case in results["cases"]]


def quality(binary: str, chosen: list[str], samples: int, folder: Path) -> None:
    """M is log-uniform, and even so that every form takes it."""
    source = random.Random(2)
    sizes = [
        f"m={2 * round(4096 ** source.random())},{weight}"
        for weight in chosen
        for _ in range(samples)
    ]

    def listed(name: str, keys: list[str], *flags: str) -> list[float]:
        return modelled(binary, "generate", *shapes(keys), "-o", folder / name, *flags)

    def served(name: str, m: str) -> list[float]:
        declared = shapes([f"m={m},{weight}" for weight in chosen])
        run(binary, "generate", *declared, "--out", folder / name)
        return modelled(binary, "verify", folder / name, *shapes(sizes))

    def compare(what: str, times: list[float], others: list[float]) -> None:
        ratios = [ours / other for ours, other in zip(times, others, strict=True)]
        worst, size = max(zip(ratios, sizes, strict=True))
        mean = statistics.geometric_mean(ratios)
        print(f"  {what}: {mean:.3f} by geometric mean; {worst:.3f} at {size}")

    print(f"modelled at {len(sizes)} sizes:")
    own, undeclared = listed("listed", sizes), served("undeclared", "16384")
    compare("ranged / listed", served("ranged", "1..8192"), own)
    compare("undeclared / listed", undeclared, own)
    invariant = [f"{size},batch_invariant=1" for size in sizes]
    compare("batch_invariant / listed", listed("invariant", invariant), own)
    # Last, since the vendor has no plan for some forms.
    compare(
        "undeclared / vendor", undeclared, listed("vendor", sizes, "--policy=vendor")
    )


def generating(binary: str, folder: Path) -> None:
    (folder / "rows.csv").write_text(catalog(SMALL))

    def seconds(path: Path) -> float:
        outs = [str(folder / f"{path.stem}-{attempt}") for attempt in range(TRIES)]
        return min(usage([binary, "generate", str(path), "-o", it])[0] for it in outs)

    ratio = seconds(ROOT / "examples/serving.csv") / seconds(folder / "rows.csv")
    files = [path for path in (folder / "serving-0").rglob("*") if path.is_file()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"serving.csv: {ratio:.2f} times {SMALL} rows' time, {megabytes:.2f} MB")


def lookup_ns(bundle: Path) -> float:
    """Nothing is launched, so the kernels and the runtime stay unlinked."""
    (bundle / "lookup.cpp").write_text(LOOKUP)
    flags = ["-std=c++17", "-O2", "-ffunction-sections", "-Wl,--gc-sections"]
    includes = [f"-I{bundle / 'include'}", f"-I{ROOT / 'tests/cann/include'}"]
    sources = [bundle / "lookup.cpp", *bundle.glob("host/*.cpp")]
    compiler = os.environ.get("CXX", "c++")
    run(compiler, *flags, *includes, *sources, "-o", bundle / "lookup")
    return min(float(run(bundle / "lookup")) for _ in range(3 * TRIES))


def looking_up(binary: str, baseline: str, folder: Path) -> None:
    def one_size(program: str, policy: str) -> float:
        shape = "--shape=m=8192,n=6144,k=4096,dtype=bf16,trans_b=1"
        run(program, "generate", shape, "--policy", policy, "--out", folder / policy)
        return lookup_ns(folder / policy)

    rules = one_size(baseline, "analysis")
    ranged, searched = lookup_ns(folder / "serving-0"), one_size(binary, "best")
    print(
        f"cubesmith_get_plan against the analysis's rules, which take {rules:.0f} ns:"
    )
    print(f"  {ranged / rules:.2f} in a range, {searched / rules:.2f} undeclared")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--catalog", type=Path, default=ROOT / "examples/serving.csv")
    parser.add_argument("--weights", type=int, default=5, help="drawn from the catalog")
    parser.add_argument("--samples", type=int, default=40, help="sizes of each weight")
    parser.add_argument("--baseline", help="another release, to compare look-ups with")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generating(given.binary, folder)
        looking_up(given.binary, given.baseline or given.binary, folder)
        chosen = weights(given.catalog, given.weights)
        quality(given.binary, chosen, given.samples, folder)


if __name__ == "__main__":
    main()
