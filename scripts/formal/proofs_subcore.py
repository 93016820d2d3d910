"""The sub-core's control: barriers, the write port and the scoreboard."""

from dataclasses import replace

from proof import PDR, Fault, Proof, induction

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
]
