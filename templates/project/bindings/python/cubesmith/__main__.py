"""Times the catalog's cases against the vendor's operators."""

import argparse
import sys

from ._library import IS_CPU_BUILD
from .timing import case_names, compare_case


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m cubesmith", description=__doc__)
    parser.add_argument("case", nargs="*", help="a case's name; by default all")
    names = parser.parse_args().case or case_names()
    for name in set(names).difference(case_names()):
        parser.error(f"no case is named {name!r}")
    if IS_CPU_BUILD:
        print("These are times of the CPU build, and say nothing of the kernels.")
    print(f"{'ours us':>10} {'vendor us':>10} {'speed-up':>9} {'difference':>11}  case")
    has_failed = False
    for name in names:
        shown = name if name.isprintable() else repr(name)
        try:
            it = compare_case(name)
        except (ValueError, RuntimeError) as error:
            has_failed |= isinstance(error, RuntimeError)
            print(f"{'not timed':>43}  {shown}: {error}", flush=True)
        else:
            times = f"{it.ours_us:10.2f} {it.vendor_us:10.2f} {it.speedup:9.2f}"
            print(f"{times} {it.difference:11.1e}  {shown}", flush=True)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
