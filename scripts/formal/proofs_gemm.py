"""The GEMM engine's AXI4 master keeps the handshake rules and the 4 KiB rule, at each width."""

from proof import PDR, Fault, Proof

# Any command may run at any time, over any blocks, with any sums.
CUTS = [f"w:u_gemm.{wire}" for wire in ("command", "u_control.state_d", "picked")] + [
    f"w:u_gemm.u_schedule.{wire}" for wire in ("operands", "load", "store")
]

FAULTS = {
    32: Fault("handshakes", "gemm/tc_gemm_beats.sv", "!wvalid_o || wready_i", "1'b1"),
    64: Fault("*_pages", "gemm/tc_gemm_bursts.sv", "~address_q[3:0]", "4'hf"),
    128: Fault("handshakes", "gemm/tc_gemm_reader.sv", "if (!arvalid_o) begin", "begin"),
}

PROOFS = [
    Proof(
        f"gemm-{width}",
        "tc_gemm_proof",
        PDR,
        parameters=[f"DataWidth={width}"],
        cuts=CUTS,
        claims=["handshakes", "*_pages"],
        covers=["reaches_read", "reaches_write"],
        faults=[fault],
    )
    for width, fault in FAULTS.items()
]
