"""Keeps the median of nextpnr's reports on the dot unit, and fails if Volta's misses a target.

Usage: dot_report.py MEDIAN REPORT...
"""

import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

MAX_LUTS = 1450
MULTIPLIERS = 4
MIN_MHZ = 115


class Run(NamedTuple):
    mhz: float
    luts: int
    flip_flops: int
    multipliers: int
    report: Path


def read(path: Path) -> Run:
    report = json.loads(path.read_text())
    used = {cell: count["used"] for cell, count in report["utilization"].items()}
    mhz = min(clock["achieved"] for clock in report["fmax"].values())
    return Run(mhz, used["TRELLIS_COMB"], used["TRELLIS_FF"], used["MULT18X18D"], path)


def main(destination: str, *reports: str) -> int:
    runs = sorted(read(Path(report)) for report in reports)
    median = runs[len(runs) // 2]
    shutil.copyfile(median.report, destination)
    spread = ", ".join(f"{run.mhz:.1f}" for run in runs)
    if Path(destination).name != "dot.report.json":  # another setting, which has no targets
        print(
            f"{median.luts} LUTs, {median.flip_flops} flip-flops, {median.multipliers} multipliers"
        )
        print(f"{median.mhz:.1f} MHz, median of {spread}. The report is {destination}")
        return 0
    checks = [
        (median.luts <= MAX_LUTS, f"{median.luts} LUTs (at most {MAX_LUTS})"),
        (median.multipliers == MULTIPLIERS, f"{median.multipliers} multipliers ({MULTIPLIERS})"),
        (median.mhz >= MIN_MHZ, f"{median.mhz:.1f} MHz (at least {MIN_MHZ}), median of {spread}"),
    ]
    for met, text in checks:
        print("met   " if met else "MISSED", text)
    print(f"{median.flip_flops} flip-flops, with the harness's. The report is {destination}")
    return 0 if all(met for met, _ in checks) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
