"""The sub-core's control: barriers, the write port, claims and the scoreboard."""

from dataclasses import replace

from proof import PDR, Fault, Proof, induction

BARRIER = Fault("barrier", "warp/issue/tc_barrier.sv", "<= &(lanes_q | lanes_i)", "<= lanes_i[31]")
LOAD = Fault("write_port_*", "warp/memory/tc_load.sv", "(may_write_i && !second_q", "(!second_q")
MOVE = Fault("write_port_*", "warp/tc_move.sv", "&may_write_i[Passes-1:0]", "may_write_i[0]")
ISSUE = Fault("*.issue_waits", "warp/issue/tc_warp.sv", " && !waits_for_memory ?", " ?")

SUBCORE = Proof(
    "subcore",
    "tc_subcore_proof",
    PDR,
    claims=["barrier", "write_port_*", "*.issue_waits"],
    covers=["reaches_release", "reaches_contest"],
    faults=[BARRIER, LOAD, ISSUE],
)

# What the scoreboard's proof assumes about the rest of the sub-core.
RULES = "*.rule_*"

STEPS, SEQUENCER = "warp/matrix/tc_steps.sv", "warp/matrix/tc_sequencer.sv"
EARLY_DONE = Fault("mma_writes_are_claimed", STEPS, "WakeUp = 3", "WakeUp = 4")
SHORT_READS = Fault("mma_reads_are_claimed", SEQUENCER, "* (i % 32))", "* (i % 32 + 1))")
LATE_CLAIM = Fault(RULES, SEQUENCER, "if (start_i) begin", "if (ready_o) begin")

CLAIMS = Proof(
    "subcore-claims",
    "tc_claims_proof",
    induction(15),
    claims=[f"{RULES} mma_*_are_claimed *lemma_*"],
    covers=["reaches_most_mmas"],
    faults=[EARLY_DONE, SHORT_READS, LATE_CLAIM],
)

SCOREBOARD = "warp/issue/tc_scoreboard.sv"

PROOFS = [
    SUBCORE,
    replace(SUBCORE, name="subcore-one-core", parameters=["Cores=1"], faults=[MOVE]),
    replace(SUBCORE, name="subcore-board", parameters=["Cores=1", "MemRows=1"], faults=[LOAD]),
    CLAIMS,
    replace(
        CLAIMS,
        name="subcore-claims-one-core",
        method=induction(22),
        parameters=["Cores=1"],
        faults=[EARLY_DONE],
    ),
    replace(
        CLAIMS,
        name="subcore-claims-board",
        method=induction(22),
        parameters=["Cores=1", "HasMma884=0"],
        faults=[SHORT_READS],
    ),
    Proof(
        "scoreboard",
        "tc_scoreboard_proof",
        induction(4),
        assumed=RULES,
        claims=["no_* lemma_*"],
        covers=["reaches_chain", "reaches_wait"],
        faults=[
            Fault("no_read_after_write", SCOREBOARD, "<= reads_factor || ", "<= "),
            Fault("no_write_after_write", SCOREBOARD, "<= load_started_q || ", "<= "),
            Fault("no_write_after_read", SCOREBOARD, " || overwrites_storing;", ";"),
        ],
    ),
]
