"""Each generation's dot unit, for each of its formats, equals the specification."""

from collections.abc import Sequence

from proof import SAT, Fault, Proof

# The steps of tc_dot_proof.sv, in its order.
FACTORS = "multipliers exponent"
ALIGNMENT = "alignment"
ADDITION = "adder range u_addition.*"
ROUNDING = "rounding"


def fault(breaks: str, stage: str, old: str, new: str) -> Fault:
    return Fault(breaks, f"arith/tc_dot{stage}.sv", old, new)


FACTOR = fault("multipliers", "_multiply", "Width'(s1_q.b)", "Width'(s1_q.a)")
SMALLEST_C = fault("smallest_c", "_unpack", "{c32.exponent, c32.fraction[22:Dropped]}", "c32")
FLOOR = fault("exponent", "_exponent", "10'(Lowest + Bias)", "10'(Lowest + Bias + 1)")
FAR = fault(ALIGNMENT, "_align", "distance[ExponentWidth-1:5]", "distance[6:5]")
POWER = fault(ALIGNMENT, "_align", "n < Low;", "n < Low - 1;")
ENABLE = fault("adder", "", ".valid_i(valid_q[5])", ".valid_i(valid_q[4])")
CARRY = fault("*.tree", "_add", "owed  = gen_tree[2*n].owed", "owed  = gen_tree[2*n+1].owed")
LATE = fault("exponent", "", "s2_late = late;", "s2_late = ~late;")
STICKY = fault(ROUNDING, "_round", " | sticky)", ")")
OVERFLOW = fault(ROUNDING, "_round", "exponent >= 255", "exponent > 255")
ZERO_C = fault("exponent", "_unpack", "-10'sd512", "10'sd0")
SUBNORMAL = fault(ROUNDING, "_round", "negative && significand != '0", "negative")
RESULT_BITS = fault(ROUNDING, "_round", " & Fp32Kept", "")
E4M3_BIAS = fault("exponent", "_multiply", "+= ExponentWidth'(Shortfall)", "+= '0")
E4M3_NAN = fault(ROUNDING, "_multiply", ' & (FormatA != "e4m3" || &a.fraction)', "")
FP8_SUBNORMAL = fault("exponent", "_multiply", "| ExponentWidth'(!b_normal)", "")


def dot(
    name: str,
    unit: tuple[int, int, int],
    faults: Sequence[Fault],
    formats: tuple[str, str] = ("fp16", "fp16"),
    more: Sequence[str] = (),
    routine: bool = True,
) -> Proof:
    """`unit` is Products, FracBits and Floor."""
    wide = formats[0] in ("bf16", "tf32")
    return Proof(
        f"dot-{name}",
        "tc_dot_proof",
        SAT,
        claims=[FACTORS, ALIGNMENT, ADDITION, ROUNDING, *([] if wide else ["smallest_c"])],
        covers=["reaches_fp32", "reaches_subnormal", *([] if wide else ["reaches_smallest_c"])],
        faults=faults,
        parameters=[
            f"Products={unit[0]}",
            f"FracBits={unit[1]}",
            f"Floor={unit[2]}",
            f'FormatA="{formats[0]}"',
            f'FormatB="{formats[1]}"',
            *more,
        ],
        routine=routine,
    )


VOLTA = (4, 23, -19)
ADA_FP8 = (16, 13, -20)

# `make formal` takes each generation and each format, and leaves the slower combinations.
PROOFS = [
    dot("hopper-fp16", (16, 25, -21), [FLOOR]),
    dot("hopper-bf16", (16, 25, -21), [ZERO_C], ("bf16", "bf16"), routine=False),
    dot("hopper-tf32", (8, 25, -21), [FLOOR], ("tf32", "tf32"), routine=False),
    dot("hopper-e4m3-e5m2", (32, 13, -21), [RESULT_BITS], ("e4m3", "e5m2"), routine=False),
    dot("ada-e5m2-e4m3", ADA_FP8, [E4M3_BIAS], ("e5m2", "e4m3")),
    dot("ada-e4m3-e4m3", ADA_FP8, [E4M3_NAN], ("e4m3", "e4m3"), routine=False),
    dot("ada-e5m2-e5m2", ADA_FP8, [FP8_SUBNORMAL], ("e5m2", "e5m2"), routine=False),
    dot("ampere-fp16", (8, 24, -20), [CARRY]),
    dot("ampere-bf16", (8, 24, -20), [OVERFLOW], ("bf16", "bf16")),
    dot("ampere-tf32", (4, 24, -20), [SUBNORMAL], ("tf32", "tf32")),
    dot("volta", VOLTA, [FACTOR, SMALLEST_C, FLOOR, FAR, ENABLE, CARRY, STICKY]),
    dot("volta-late-c", VOLTA, [LATE], more=["LateC=1"]),
    dot("volta-shift-4", VOLTA, [POWER], more=["LateC=1", "ShiftMultipliers=4"]),
    dot("volta-shift-5", VOLTA, [POWER], more=["LateC=1", "ShiftMultipliers=5"], routine=False),
]
