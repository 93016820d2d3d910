"""Plants mutants in a copy of the RTL, and runs the tests against each. See run.sh."""

import argparse
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mutants
import tomli
from mutants import Mutant

HERE = Path(__file__).resolve().parent
RTL = HERE.parents[1] / "rtl"
COUNTS = {"arith": 100, "warp": 150, "sm": 10}
TIME_LIMIT = 600
# Its functions run at elaboration, before any switch is set.
CONSTANT = "warp/tc_skew_pkg.sv"

# The tests that a folder's mutants face, the likeliest to notice first.
WARP = [["test_warp", "~[long]"], ["test_warp", "[long]"]]
SUITES = {
    "arith": [["test_arith", "~[long]"]],
    "warp": [*WARP, ["test_board"]],
    "sm": [["test_warp", "*SM*"]],
}


def choose() -> list[Mutant]:
    chosen = []
    for folder, count in COUNTS.items():
        files = sorted(f"{folder}/{path.name}" for path in (RTL / folder).glob("*.sv"))
        files = [file for file in files if file != CONSTANT]
        chosen += mutants.sample([m for file in files for m in mutants.find(RTL, file)], count)
    return chosen


def write_rtl(chosen: list[Mutant], to: Path) -> None:
    texts = {str(p.relative_to(RTL)): p.read_text() for p in RTL.rglob("*") if p.is_file()}
    for file in {mutant.file for mutant in chosen}:
        numbered = [(n, m) for n, m in enumerate(chosen, 1) if m.file == file]
        texts[file] = mutants.plant(texts[file], numbered)
    texts["tc_mutant_pkg.sv"] = mutants.SWITCH_PACKAGE
    texts["files.f"] = "tc_mutant_pkg.sv\n" + texts["files.f"]
    for file, text in texts.items():
        path = to / file
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def passes(build: Path, number: int, suite: list[list[str]]) -> bool:
    environment = {**os.environ, "TESSERA_MUTANT": str(number)}
    for program, *filters in suite:
        command = [str(build / "tests" / program), "--abort", "--order", "decl", *filters]
        try:
            result = subprocess.run(
                command, env=environment, capture_output=True, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired:
            return False
        if result.returncode != 0:
            return False
    return True


def judge(chosen: list[Mutant], build: Path, only: str) -> int:
    if not passes(build, 0, [*SUITES["arith"], *SUITES["warp"]]):
        print("the tests fail with no mutant chosen", file=sys.stderr)
        return 1
    listed = tomli.loads((HERE / "equivalent.toml").read_text()).get("equivalent", [])
    equivalent = {name for group in listed for name in group["mutants"]}

    def verdict(number: int, mutant: Mutant) -> str:
        survives = passes(build, number, SUITES[mutant.file.split("/")[0]])
        if mutant.name in equivalent:
            return "equivalent" if survives else "WRONGLY LISTED"
        return "SURVIVED" if survives else "killed"

    numbered = [(n, m) for n, m in enumerate(chosen, 1) if only in m.name]
    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(int(os.environ.get("JOBS", "1"))) as pool:
        verdicts = pool.map(lambda pair: verdict(*pair), numbered)
        for (number, mutant), result in zip(numbered, verdicts, strict=True):
            totals[result] += 1
            print(f"{number:4} {result:10} line {mutant.line} of {mutant.name}", flush=True)
    stale = equivalent - {mutant.name for mutant in chosen}
    for name in sorted(stale):
        print(f"equivalent.toml lists a mutant that is not planted: {name}")
    good = totals["killed"] + totals["equivalent"]
    print(f"{len(numbered)} mutants: {totals['killed']} killed, {totals['equivalent']} equivalent")
    print(f"{good} passed, {len(numbered) - good + len(stale)} failed")
    return int(good < len(numbered) or bool(stale))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["plant", "judge"])
    parser.add_argument("build", type=Path)
    parser.add_argument("only", nargs="?", default="", help="a part of the mutants' names")
    arguments = parser.parse_args()
    if arguments.step == "plant":
        write_rtl(choose(), arguments.build / "rtl")
        return 0
    return judge(choose(), arguments.build, arguments.only)


if __name__ == "__main__":
    sys.exit(main())
