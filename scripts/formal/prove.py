"""Runs the proofs of every proofs_*.py. Yosys turns each goal into a circuit, and ABC decides it.

Every proof must hold, reach its covers, and fail once a fault is planted in a copy of the RTL.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

from proof import SAT, Fault, Method, Proof

LISTS = sorted(Path(__file__).parent.glob("proofs_*.py"))
PROOFS: list[Proof] = [proof for file in LISTS for proof in import_module(file.stem).PROOFS]
HARNESSES = sorted(Path("tests/formal").glob("*.sv"))
OUT = Path(os.environ.get("BUILD", "build")) / "formal"
TIME_LIMIT = 1800  # seconds, for one run of a tool
SEARCH = Method("fold; scleanup; bmc3 -F 100", "No output asserted")  # for covers and faults
FAILURE = "Result: Satisfiable|^SATISFIABLE|was asserted in frame"


class ProofError(Exception):
    """A proof could not be run, or gave no verdict."""


def run(command: list[str], log: Path) -> str:
    with log.open("w") as file:
        try:
            subprocess.run(command, stdout=file, stderr=file, check=True, timeout=TIME_LIMIT)
        except subprocess.SubprocessError as error:
            raise ProofError(f"{command[0]} failed or took too long; see {log}") from error
    return log.read_text()


def select(patterns: str) -> str:
    """Yosys commands that make @named the cells that match, and refuse a pattern with no match."""
    cells = [f"c:{pattern}" for pattern in patterns.split()]
    guards = [f"select -assert-any {cell}; " for cell in cells]
    return "".join(guards) + " ".join(["select -set named c:* c:* %d", *cells])


def make_circuit(proof: Proof, rtl: Path, patterns: str, circuit: Path) -> None:
    """Writes a circuit with one output for each assertion or cover that matches."""
    script = [
        f"read_slang -j 1 --no-synthesis-define -I {rtl} -F {rtl}/files.f --top {proof.top}"
        + "".join(f" {file}" for file in HARNESSES)
        + "".join(f" -G {parameter}" for parameter in proof.parameters),
        "async2sync; chformal -lower; opt_clean",
        *(f"select -assert-any {cut}; cutpoint {cut}" for cut in proof.cuts),
        f"{select(proof.assumed)}; chformal -assert2assume @named",
        f"{select(patterns)}; chformal -assert -cover -remove t:* @named %d",
        "techmap -map scripts/formal/cover_to_assert.v",
        "opt_clean -purge; memory; setundef -undriven -anyseq",
        "opt_expr -keepdc; wreduce -keepdc; opt_clean -purge",
        "dffunmap; aigmap; techmap; aigmap; setundef -anyseq",
        f"write_aiger -zinit -ywmap {circuit.with_suffix('.json')} {circuit}",
    ]
    run(["yosys", "-p", "; ".join(script)], circuit.with_suffix(".yosys.log"))


def holds(circuit: Path, patterns: str, method: Method, log: Path) -> bool:
    """Whether the circuit's outputs that match can never be set."""
    outputs = json.loads(circuit.with_suffix(".json").read_text())["asserts"]
    names = [".".join(path).replace("\\", "") for path in outputs]
    others = set(range(len(names)))
    for pattern in patterns.split():
        matches = {i for i, name in enumerate(names) if fnmatchcase(name, pattern)}
        if not matches:
            raise ProofError(f"{circuit} has no assertion or cover named {pattern}")
        others -= matches
    script = [f"read {circuit}", *(f"zeropo -s -N {i}" for i in others), "strash", method.commands]
    output = run(["yosys-abc", "-c", "; ".join(script)], log)
    if re.search(FAILURE, output, re.MULTILINE):
        return False
    if re.search(method.success, output, re.DOTALL):
        return True
    raise ProofError(f"no verdict; see {log}")


def plant(fault: Fault, rtl: Path) -> None:
    shutil.copytree("rtl", rtl)
    text = (rtl / fault.file).read_text()
    if text.count(fault.old) != 1:
        raise ProofError(f"rtl/{fault.file} must hold `{fault.old}` once, to plant a fault there")
    (rtl / fault.file).write_text(text.replace(fault.old, fault.new))


def checks(proof: Proof) -> Iterator[tuple[bool, str]]:
    if not proof.covers or not proof.faults:
        raise ProofError("a proof needs a cover and a planted fault")
    folder = OUT / proof.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    circuit = folder / "goals.aig"
    make_circuit(proof, Path("rtl"), " ".join([*proof.claims, *proof.covers]), circuit)
    for i, name in enumerate(proof.claims):
        yield holds(circuit, name, proof.method, folder / f"claim{i}.log"), f"proves {name}"
    # Where the proof's own method can find a case, it does: that also shows it is not vacuous.
    search = SAT if proof.method == SAT else SEARCH
    for i, name in enumerate(proof.covers):
        yield not holds(circuit, name, search, folder / f"cover{i}.log"), f"covers {name}"
    for i, fault in enumerate(proof.faults):
        rtl, circuit = folder / f"fault{i}", folder / f"fault{i}.aig"
        plant(fault, rtl)
        make_circuit(proof, rtl, fault.breaks, circuit)
        refuted = not holds(circuit, fault.breaks, search, circuit.with_suffix(".log"))
        yield refuted, f"refutes {fault.breaks} with a fault in {fault.file}"


def report(proof: Proof) -> list[bool]:
    start = time.monotonic()
    results: list[tuple[bool, str]] = []
    try:
        results.extend(checks(proof))
    except ProofError as error:
        results.append((False, str(error)))
    lines = [f"  {'ok    ' if passed else 'FAILED'} {text}" for passed, text in results]
    print("\n".join([f"{proof.name} ({time.monotonic() - start:.0f} s)", *lines]), flush=True)
    return [passed for passed, _ in results]


def main(words: list[str]) -> int:
    chosen = [p for p in PROOFS if (any(word in p.name for word in words) if words else p.routine)]
    if not chosen:
        print("no such proof; there are", ", ".join(p.name for p in PROOFS), file=sys.stderr)
        return 2
    with ThreadPoolExecutor(int(os.environ.get("JOBS", "1"))) as pool:
        results = [passed for proof in pool.map(report, chosen) for passed in proof]
    print(f"{results.count(True)} passed, {results.count(False)} failed; logs are in {OUT}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
