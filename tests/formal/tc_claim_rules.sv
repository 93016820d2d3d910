// What a scoreboard relies on, for one register of warp 0. tc_scoreboard_proof assumes these rules,
// and tc_claims_proof shows that the rest of the sub-core keeps to them.
module tc_claim_rules
  import tc_warp_pkg::*;
#(
    parameter int Regs = 64
) (
    input logic                       clk_i,
    input logic                       rst_ni,
    input logic    [$clog2(Regs)-1:0] watched_i,
    input claims_t                    claims_i,

    // The warp's next instruction.
    input logic                gathering_i,
    input logic                valid_i,
    input decoded_t            decoded_i,
    input logic     [Regs-1:0] uses_i,
    input logic                release_i,

    // What that instruction, and those in flight, have to do with the register.
    output logic is_factor_o,
    output logic is_c_o,
    output logic is_d_o,
    output logic mma_writes_o,
    output logic mma_reads_o,
    output logic store_reads_o
);

  function automatic logic has(regs_t regs);
    return regs.first <= index_t'(watched_i) && index_t'(watched_i) <= regs.last;
  endfunction

  function automatic logic ours(claim_t claim);
    return claim.valid && claim.warp == 0;
  endfunction

  logic any_mma;

  always_comb begin
    {any_mma, mma_writes_o, mma_reads_o} = '0;
    for (int i = 0; i < MaxMmas; i++) begin
      any_mma |= ours(claims_i.mma_writes[i]);
      mma_writes_o |= ours(claims_i.mma_writes[i]) && has(claims_i.mma_writes[i].regs);
    end
    for (int i = 0; i < 3; i++) begin
      mma_reads_o |= ours(claims_i.mma_reads[i]) && has(claims_i.mma_reads[i].regs);
    end
  end

  assign store_reads_o = ours(claims_i.store_reads) && has(claims_i.store_reads.regs);
  assign is_factor_o = decoded_i.unit.mma && (has(decoded_i.a) || has(decoded_i.b));
  assign is_c_o = decoded_i.unit.mma && has(decoded_i.c);
  assign is_d_o = has(decoded_i.d);

  logic [2:0] claimed, claimed_q;
  logic [$bits(decoded_t)+Regs-1:0] next_q;
  logic valid_q, released_q, running_q;

  assign claimed = {mma_writes_o, mma_reads_o, store_reads_o};

  always_ff @(posedge clk_i) begin
    {claimed_q, next_q} <= {claimed, decoded_i, uses_i};
    {valid_q, released_q, running_q} <= {valid_i, release_i, rst_ni};
  end

  always_comb begin
    if (rst_ni) begin
      if (!running_q) rule_reset_clears : assert (claimed == '0 && !valid_i);
      if (running_q && !released_q) rule_claims_only_end : assert ((claimed & ~claimed_q) == '0);
      if (running_q && valid_q) begin
        rule_instruction_stays : assert ({decoded_i, uses_i} == next_q && valid_i != released_q);
      end
      if (mma_reads_o) rule_reader_will_write : assert (any_mma);
    end
    if (rst_ni && (gathering_i || valid_i)) begin
      rule_one_unit : assert ($countones(decoded_i.unit) == 1);
      if (decoded_i.unit.mma) rule_mma_writes : assert (decoded_i.writes);
      if (decoded_i.fault == tc_pkg::FaultNone) begin
        rule_uses_are_named : assert (uses_i[watched_i] == (is_factor_o || is_c_o || is_d_o));
      end
    end
  end

endmodule
