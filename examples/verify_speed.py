#!/usr/bin/env python3
"""Measures `cubesmith verify` against NumPy and against itself, and checks its dumps with NumPy.

    cargo build --release && python3 examples/verify_speed.py target/release/cubesmith

Every ratio is of two times from this run, each the best of a few tries. Verdicts are never cached.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NUMPY_MATMUL = """
import time, numpy as np
a, b = np.ones((2, 4096, 4096), np.float32)
c = a @ b
wall, cpu = time.perf_counter(), time.process_time()
np.matmul(a, b, out=c)
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
# They would override OpenBLAS's own choice of kernels, and so slow the yardstick.
OPENBLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
COULD_NOT_JUDGE = 3
TRIES = 3


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float = 0.0
    output: str = ""


def best(measure: Callable[[], Cost]) -> Cost:
    costs = [measure() for _ in range(TRIES)]
    return Cost(
        min(cost.wall for cost in costs),
        min(cost.cpu for cost in costs),
        max(cost.megabytes for cost in costs),
        costs[0].output,
    )


def numpy_matmul(threads: int) -> Cost:
    env = {k: v for k, v in os.environ.items() if k not in OPENBLAS_OVERRIDES}
    env["OPENBLAS_NUM_THREADS"] = str(threads)
    command = [sys.executable, "-c", NUMPY_MATMUL]
    wall, cpu = map(float, subprocess.check_output(command, env=env).split())
    return Cost(wall, cpu)


@dataclass(frozen=True)
class Tool:
    binary: Path
    folder: Path

    def run(self, *args: str, exits: int = 0) -> Cost:
        env = {**os.environ, "CUBESMITH_CACHE_DIR": str(self.folder / "cache")}
        with tempfile.TemporaryFile("w+") as out:
            start = time.perf_counter()
            command = [str(self.binary), *args]
            child = subprocess.Popen(command, cwd=self.folder, env=env, stdout=out)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            output = out.read()
        if child.returncode != exits:
            sys.exit(f"cubesmith {' '.join(args)} exited {child.returncode}:\n{output}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(wall, cpu, usage.ru_maxrss / 1024, output)

    def generate(self, bundle: str, *shapes: str) -> None:
        """Leaves the bundle compiled."""
        self.run("generate", "--out", bundle, *(f"--shape={it}" for it in shapes))
        self.verify(bundle, "--timing-only")

    def verify(self, bundle: str, *flags: str, exits: int = 0) -> Cost:
        args = ("verify", bundle, "--no-cache", "--format=json", *flags)
        return self.run(*args, exits=exits)

    def verify_edited(self, bundle: str, *flags: str, exits: int = 0) -> Cost:
        """Verifies after an edit that makes every source of the bundle compile again."""
        manifest = json.loads((self.folder / bundle / "manifest.json").read_text())
        for source in manifest["entry"]["sources"]:
            with (self.folder / bundle / source).open("a") as file:
                file.write(f"using Edit{time.time_ns()} = int;\n")
        return self.verify(bundle, *flags, exits=exits)


def show(what: str, cost: Cost, yardstick: Cost) -> None:
    wall, cpu = cost.wall / yardstick.wall, cost.cpu / yardstick.cpu
    figures = f"{wall:6.2f} {cpu:6.2f} {cost.wall:8.2f} {cost.megabytes:6.0f}"
    print(f"{what:68} {figures}", flush=True)


def instructions(cost: Cost) -> int:
    return int(json.loads(cost.output)["cases"][0]["instructions"])


def numerics(tool: Tool, threads: int) -> None:
    tool.generate("square", "m=4096,n=4096,k=4096")
    yardstick, jobs = best(lambda: numpy_matmul(threads)), f"--jobs={threads}"
    show("4096³ fp16 / NumPy", best(lambda: tool.verify("square", jobs)), yardstick)
    edited = best(lambda: tool.verify_edited("square", jobs))
    show("4096³ fp16, compiling the bundle too / NumPy", edited, yardstick)


def checks(tool: Tool) -> None:
    shape = "n=8192,k=8192,trans_b=1,base_m=256,base_n=256,base_k=64"
    tool.generate("one", f"m=8192,{shape}")
    tool.generate("ten", f"m=81920,{shape}")
    one = best(lambda: tool.verify("one", "--timing-only"))
    ten = best(lambda: tool.verify("ten", "--timing-only"))
    # A limit just short of the schedule stops the run once it has been recorded.
    stop = ("--timing-only", f"--max-instructions={instructions(one) - 1}")
    recorded = best(lambda: tool.verify_edited("one", *stop, exits=COULD_NOT_JUDGE))
    whole = best(lambda: tool.verify_edited("one", "--timing-only"))
    size = f"8192³ --timing-only, {instructions(one):,} instructions"
    show(f"{size} / compile and record", whole, recorded)
    show(f"{instructions(ten) / instructions(one):.1f} times as many / that", ten, one)
    table = ("verify", "one", "--no-cache", "--timing-only")
    causes = best(lambda: tool.run(*table, "--causes"))
    show(
        "8192³ --timing-only --causes / without", causes, best(lambda: tool.run(*table))
    )


def second_thread(tool: Tool) -> None:
    tool.generate("list", *(f"m={m},n=2048,k=4096" for m in range(1024, 3072, 256)))
    one = best(lambda: tool.verify("list", "--jobs=1"))
    two = best(lambda: tool.verify("list", "--jobs=2"))
    show("a catalog on one thread / on two", one, two)
    one, two = best(lambda: numpy_matmul(1)), best(lambda: numpy_matmul(2))
    show("NumPy on one thread / on two", one, two)


def check_dumps(tool: Tool) -> None:
    """Multiplies the dumped inputs in float64, and rounds once as the kernel must."""
    cases = {
        "plain": ("m=300,n=520,k=1000,bias=1", np.float16),
        "split": ("m=33,n=17,k=40000,trans_b=1", np.float16),
        "batch": (
            "m=20,n=30,k=50,batch_a=3x1,batch_b=5,trans_a=1,dtype=fp32",
            np.float32,
        ),
    }
    tool.generate("dumped", *(f"name={name},{it[0]}" for name, it in cases.items()))
    tool.verify("dumped", "--dump=dump")
    for name, (shape, rounded) in cases.items():
        tensors = {
            it.stem: np.load(it) for it in (tool.folder / "dump" / name).glob("*.npy")
        }
        a, b = (
            tensors[side].swapaxes(-1, -2)
            if f"trans_{side}" in shape
            else tensors[side]
            for side in "ab"
        )
        expected = a.astype(np.float64) @ b + tensors.get("bias", 0)
        np.testing.assert_array_equal(tensors["c"], expected.astype(rounded))
    print(f"c.npy equals NumPy's product in {len(cases)} cases")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary", type=Path, help="a release build of cubesmith")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--dumps-only", action="store_true", help="check the dumps and time nothing"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tool = Tool(args.binary.resolve(), Path(folder))
        check_dumps(tool)
        if args.dumps_only:
            return
        print(f"{'ratio':68} {'wall':>6} {'CPU':>6} {'seconds':>8} {'MB':>6}")
        numerics(tool, args.threads)
        checks(tool)
        second_thread(tool)


if __name__ == "__main__":
    main()
