#!/usr/bin/env python3
"""Counts the kernels' scalar work: host instructions before the first copy, and for each one issued.

    cubesmith generate examples/branches.csv --policy analysis --out kernels --specialise
    python3 examples/scalar_work.py kernels --against emitted/branches

The kernels are compiled at -O2 by $CXX, and the first cube core of each dense case runs under
valgrind's callgrind. Each AscendC call is a real call whose body is not counted, so its arguments go
through memory, which on a device they do not. The counts compare kernels; they are not cycles.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
HEADERS = EXAMPLES.parent / "verify" / "include"
COMPILER = [*shlex.split(os.environ.get("CXX", "c++")), "-std=gnu++17", f"-I{HEADERS}"]
AS_KERNEL = [
    "-O2",
    "-gdwarf-4",
    "-DCUBESMITH_PLAIN_FIELDS",
    "-include",
    "cubesmith/builtins.h",
]
LAUNCH = re.compile(r"([\w:]+(?:<\w+>)?)<<<(\w+),[^>]*>>>(\([^;]*\));")
# The first pattern that is in an undefined symbol's name says what stands in for it.
STAND_INS = [
    ("cubesmith_record.*RunOnEveryCore", "CounterRun"),
    (r"cubesmith_record\d+Copy", "CounterIssueCopy"),
    (r"cubesmith_record\d+Declare", "CounterIgnore"),
    (r"cubesmith_record(?!4core)|AscendC", "CounterIssue"),
]


@dataclass(frozen=True)
class Work:
    """Counts of the kernel's own lines, and then with the recording headers' too."""

    head: float
    each: float
    whole_head: float
    whole_each: float


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def compiled(source: Path) -> Path:
    text = LAUNCH.sub(
        r"cubesmith_record::Launch([&] { \1\3; }, cubesmith_record::Passed<0>{}, \2);",
        source.read_text(),
    )
    # The entry point stays a function, as it is on a device.
    source.write_text(text.replace("__global__", "__attribute__((noinline, flatten))"))
    product = source.with_suffix(".o")
    output(*COMPILER, *AS_KERNEL, "-xc++", "-c", source, "-o", product)
    return product


def linked(bundle: Path, sources: list[Path]) -> Path:
    kernels = [compiled(it) for it in sources if it.suffix == ".asc"]
    aliases = []
    for symbol in set(
        output("nm", "--undefined-only", "--just-symbols", *kernels).split()
    ):
        names = (name for pattern, name in STAND_INS if re.search(pattern, symbol))
        if name := next(names, None):
            aliases.append(f"-Wl,--defsym={symbol}={name}")
    host = [it for it in sources if it.suffix == ".cpp"] + [
        EXAMPLES / "scalar_work.cpp"
    ]
    program = bundle / "program"
    output(*COMPILER, f"-I{bundle}/include", *kernels, *host, *aliases, "-o", program)
    return program


def instructions(profile: Path) -> Counter[str]:
    """By the folder of their source line, without the functions that stand in for the device."""
    counts: Counter[str] = Counter()
    function = folder = last = ""
    for line in profile.read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "fn":
            function = value
        elif key in ("fl", "fi", "fe"):
            folder = Path(value).parent.name
        # The line after a call holds the callee's count.
        elif (
            line[:1].isdigit()
            and last != "calls"
            and not function.startswith("Counter")
        ):
            counts[folder] += int(line.split()[1])
        last = key
    return counts


def measure(original: Path) -> dict[str, Work]:
    with tempfile.TemporaryDirectory() as folder:
        bundle = shutil.copytree(original, Path(folder) / "bundle")
        manifest = json.loads((bundle / "manifest.json").read_text())
        program = linked(bundle, [bundle / it for it in manifest["entry"]["sources"]])
        options = ["--zero-before=CounterStart", "--callgrind-out-file=counts"]
        options += ["--dump-before=CounterFirstCopy", "--dump-before=CounterEnd"]
        options += ["--compress-strings=no", "--compress-pos=no"]
        issued = output(
            "valgrind", "-q", "--tool=callgrind", *options, program, cwd=bundle
        )
        works = {}
        for at, line in enumerate(issued.splitlines()):
            index, count = map(int, line.split())
            head, rest = (
                instructions(bundle / f"counts.{2 * at + it}") for it in (1, 2)
            )
            every = head + rest
            work = Work(
                head["kernel"],
                every["kernel"] / count,
                head.total(),
                every.total() / count,
            )
            works[manifest["cases"][index]["name"]] = work
        return works


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bundle", type=Path)
    parser.add_argument(
        "--against", type=Path, help="a bundle with the same cases, for ratios"
    )
    args = parser.parse_args()
    works = measure(args.bundle)
    others = measure(args.against) if args.against else {}
    titles = ["head", "each", "head, whole", "each, whole"]
    print(f"{'case':24}" + "".join(f"{it:>22}" for it in titles))
    for name, work in works.items():
        cells = [f"{it:.1f}" for it in astuple(work)]
        if other := others.get(name):
            pairs = zip(astuple(work), astuple(other), strict=True)
            cells = [f"{own:.1f} / {its:.1f} = {own / its:.2f}" for own, its in pairs]
        print(f"{name:24}" + "".join(f"{it:>22}" for it in cells))


if __name__ == "__main__":
    main()
