"""The terms in which each proofs_*.py beside this file lists its PROOFS (docs/formal.md)."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """ABC's commands, and what they print if a claim holds."""

    commands: str
    success: str


# These three unroll a pipeline from any state at all, so their results are not bounded. IDENTITY
# is for claims that simplify to nothing, which ABC cannot hand to Kissat.
SAT = Method("frames -F 11 -i; orpos; &get; &kissat", "Result: Unsatisfiable")
IDENTITY = Method("frames -F 11 -i; orpos; iprove", "UNSATISFIABLE")
BDD = Method("frames -F 2 -i; orpos; &get; &trim; &put; collapse -r; sat", "UNSATISFIABLE")
# This one finds an inductive invariant.
PDR = Method("fold; scleanup; pdr", "Property proved")


def induction(cycles: int) -> Method:
    """The base case, then the step."""
    return Method(
        f"fold; orpos; scleanup; bmc3 -F {cycles}; ind -F {cycles}",
        f"No output asserted in {cycles} frames.*Networks are equivalent",
    )


@dataclass(frozen=True)
class Fault:
    """A change to one file of rtl/, which must break the named claim."""

    breaks: str
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Proof:
    name: str
    top: str
    method: Method
    claims: Sequence[str]  # each is one or more patterns of assertion names, proved together
    covers: Sequence[str] = ()
    faults: Sequence[Fault] = ()
    parameters: Sequence[str] = ()
    cuts: Sequence[str] = ()  # Yosys selections, which become free inputs
    assumed: str = ""  # assertions that another proof discharges
