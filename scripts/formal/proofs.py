"""What `make formal` proves (docs/formal.md). The harnesses are in tests/formal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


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

# What the scoreboard's proof assumes about the rest of the sub-core.
STORE_RULE = "*.one_store_reads"
MMA_RULES = "*.at_most_two_mma *.done_mma_was_started *.one_mma_reads"

SUBCORE = Proof(
    "subcore",
    "tc_subcore_proof",
    PDR,
    claims=["barrier", "write_port_*", f"*.issue_* {STORE_RULE}"],
    covers=["reaches_release", "reaches_contest"],
    faults=[
        Fault("barrier", "warp/tc_barrier.sv", "<= &(lanes_q | lanes_i)", "<= lanes_i[31]"),
        Fault("write_port_*", "warp/tc_load.sv", "!landing_q && may_write_i", "!landing_q"),
        Fault("*.issue_*", "warp/tc_issue.sv", " && !waits_for_memory;", ";"),
    ],
)

MMA = Proof(
    "subcore-mma",
    "tc_subcore_proof",
    induction(52),
    cuts=["w:*.can_start", "w:*.unit", "w:*.factors_q", "w:*.c_q"],
    claims=[f"gen_board*.mma_* {MMA_RULES}"],
    covers=["*.reaches_two_mma"],
    faults=[Fault(MMA_RULES, "warp/tc_mma.sv", "= steps_q[AtResult].d.warp", "= step.d.warp")],
)

PROOFS = [
    SUBCORE,
    replace(SUBCORE, name="subcore-one-core", parameters=["Cores=1"], faults=[]),
    replace(SUBCORE, name="subcore-board", parameters=["Cores=1", "MemRows=1"], faults=[]),
    MMA,
    replace(
        MMA, name="subcore-mma-one-core", method=induction(89), parameters=["Cores=1"], faults=[]
    ),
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
    Proof(
        "scoreboard",
        "tc_scoreboard_proof",
        PDR,
        assumed=f"{STORE_RULE} {MMA_RULES}",
        claims=["no_*"],
        covers=["reaches_overlap", "reaches_wait"],
        faults=[
            Fault("no_read_after_write", "warp/tc_scoreboard.sv", " | older_writes_q;", ";"),
            Fault("no_write_after_write", "warp/tc_scoreboard.sv", "c_i | d_i) &", "c_i) &"),
            Fault("no_write_after_read", "warp/tc_scoreboard.sv", " || store_source :", " :"),
        ],
    ),
    Proof(
        "axi-slave",
        "tc_axi_slave_proof",
        PDR,
        claims=["handshakes", "u_slave.*"],
        covers=["reaches_write", "reaches_read"],
        faults=[
            Fault(
                "handshakes", "board/tc_axil_slave.sv", "write_q ? bready_i : rready_i", "bready_i"
            )
        ],
    ),
    Proof(
        "axi-master",
        "tc_axi_master_proof",
        PDR,
        cuts=[
            f"w:u_bridge.{wire}"
            for wire in ("rx_valid", "rx_byte", "in_word", "in_intact", "out_ready")
        ],
        claims=["handshakes", "u_bridge.*"],
        covers=["reaches_write", "reaches_read"],
        faults=[Fault("handshakes", "board/tc_uart_bridge.sv", "if (wready_i)", "if (awready_i)")],
    ),
]
