"""The dot unit equals its specification."""

from dataclasses import replace

from proof import BDD, IDENTITY, SAT, Fault, Proof

DOT = Proof(
    "dot",
    "tc_dot_proof",
    SAT,
    cuts=["t:$mul"],
    claims=["smallest_c", "exponent", "alignment", "rounding"],
    covers=["reaches_smallest_c", "reaches_fp32", "reaches_fp16"],
    faults=[
        Fault("smallest_c", "arith/tc_dot_unpack.sv", "{c32.exponent, c32.fraction}", "c32"),
        Fault("exponent", "arith/tc_dot_exponent.sv", "8'(Floor + Bias)", "8'(Floor + Bias + 1)"),
        Fault("alignment", "arith/tc_dot_align.sv", "distance[7:5]", "distance[6:5]"),
        Fault("rounding", "arith/tc_dot_round.sv", " | sticky)", ")"),
    ],
)

PROOFS = [
    DOT,
    replace(DOT, name="dot-late-c", parameters=["LateC=1"], faults=[]),
    Proof(
        "dot-multipliers",
        "tc_dot_proof",
        IDENTITY,
        parameters=["Cut=0"],
        claims=["multipliers", "adder"],
        covers=["reaches_largest_product"],
        faults=[
            Fault("multipliers", "arith/tc_dot_multiply.sv", "22'(s1_q.b)", "22'(s1_q.a)"),
            Fault("adder", "arith/tc_dot.sv", ".valid_i(valid_q[5])", ".valid_i(valid_q[4])"),
        ],
    ),
    Proof(
        "dot-addition",
        "tc_dot_add_proof",
        BDD,
        claims=["addition"],
        covers=["reaches_minus_one"],
        faults=[Fault("addition", "arith/tc_dot_add.sv", "terms_i[n-1]", "terms_i[n]")],
    ),
]
