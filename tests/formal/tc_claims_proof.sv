// The sub-core keeps to tc_claim_rules, and an mma claims every register for as long as it needs it.
// Lanes, instructions, memory and resets are free. The proof has three steps, each of which takes
// the one before as given: `start_*`, then `mma_*`, then the rules.
module tc_claims_proof
  import tc_pkg::*;
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2,
    parameter bit HasMma884 = 1'b1
) (
    input logic               clk_i,
    input logic               reset_i,
    input logic   [      3:0] choice_i,
    input logic               issue_valid_i,
    input logic               issue_warp_i,
    input logic   [Lanes-1:0] issue_lanes_i,
    input instr_t             issue_instr_i,
    input logic               mem_req_ready_i,
    input logic               mem_rsp_valid_i
);

  logic started_q = 1'b0;
  logic [3:0] watched_q;
  logic [1:0] released;
  logic rst_ni;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (!started_q) watched_q <= choice_i;
  end

  assign rst_ni = started_q && !reset_i;

  tc_subcore #(
      .Cores(Cores),
      .Warps(2),
      .Regs(16),
      .MaxLoads(2),
      .HasMma884(HasMma884)
  ) u_subcore (
      .clk_i,
      .rst_ni,
      .issue_valid_i,
      .issue_warp_i,
      .issue_lanes_i,
      .issue_instr_i,
      .release_o(released),
      .reg_wdata_i('x),
      .mem_req_ready_i,
      .mem_rsp_valid_i,
      .mem_rsp_data_i('x)
  );

  tc_claim_rules #(
      .Regs(16)
  ) u_rules (
      .clk_i,
      .rst_ni,
      .watched_i(watched_q),
      .claims_i(u_subcore.claims),
      .gathering_i(u_subcore.u_issue.gen_warp[0].u_warp.gathering),
      .valid_i(u_subcore.u_issue.gen_warp[0].u_warp.full),
      .decoded_i(u_subcore.u_issue.gen_warp[0].u_warp.decoded_q),
      .uses_i(u_subcore.u_issue.gen_warp[0].u_warp.uses_q),
      .release_i(released[0])
  );

  function automatic logic covers(claim_t claim, reg_addr_t addr);
    return claim.valid && claim.warp == addr.warp && claim.regs.first <= addr.index &&
        addr.index <= claim.regs.last;
  endfunction

  function automatic logic any_covers(claim_t [2:0] claims, reg_addr_t addr);
    return covers(claims[0], addr) || covers(claims[1], addr) || covers(claims[2], addr);
  endfunction

  // A step's register can be read in the cycle after `written`. An instruction reads at the earliest
  // two cycles after the last claim that held it up has gone, so the claim must last until here.
  localparam stages_t At = stages(Cores);
  localparam int Claimed = At.written - 2;

  step_t [Claimed:0] steps;
  logic [Claimed:0] valid, unclaimed, last_steps;

  assign steps = {u_subcore.u_sequencer.u_steps.steps_q[Claimed:1], u_subcore.u_sequencer.step};
  assign valid = {u_subcore.u_sequencer.u_steps.valid_q[Claimed:1], u_subcore.stepping};

  for (genvar i = 0; i <= Claimed; i++) begin : gen_stage
    assign unclaimed[i] = valid[i] && steps[i].d == reg_addr_t'(watched_q) && !any_covers(
        u_subcore.claims.mma_writes, reg_addr_t'(watched_q)
    );
    assign last_steps[i] = i == 0 ? u_subcore.u_sequencer.running_q : valid[i] && steps[i].ends;
  end

  reg_read_t read;
  logic [MaxMmas-1:0] in_flight;

  assign read = u_subcore.mma_wants_read;
  assign in_flight = u_subcore.u_sequencer.in_flight_q;

  always_comb begin
    if (rst_ni) begin
      mma_writes_are_claimed : assert (unclaimed == '0);
      if (read.valid) begin
        mma_reads_are_claimed : assert (any_covers(u_subcore.claims.mma_reads, read.addr));
      end
      reaches_most_mmas : cover (in_flight == (HasMma884 ? 3'b111 : 3'b011));
      reaches_an_mma : cover (u_subcore.start.mma);
      reaches_both_claims :
      cover (u_subcore.claims.mma_writes[0].valid && u_subcore.claims.store_reads.valid);
    end
  end

  // ---- The rest only makes the induction go through.

  function automatic logic spans(regs_t regs, int count);
    return regs.first < 16 && regs.last < 16 && regs.last == regs.first + index_t'(count - 1);
  endfunction

  function automatic logic is_whole(mma_t mma);
    logic factors;
    unique case (mma.kind)
      Mma16x16: factors = spans(mma.a, 4) && spans(mma.b, 4);
      Mma32x8:  factors = spans(mma.a, 8) && spans(mma.b, 2);
      default:  factors = spans(mma.a, 2) && spans(mma.b, 2) && HasMma884;
    endcase
    return factors && spans(mma.c, mma.c_fp32 ? 8 : 4) && spans(mma.d, mma.d_fp32 ? 8 : 4);
  endfunction

  for (genvar w = 0; w < 2; w++) begin : gen_warp
    logic occupied;
    decoded_t decoded;

    assign occupied = u_subcore.u_issue.waits[w].waiting || u_subcore.u_issue.waits[w].gathering;
    assign decoded  = u_subcore.u_issue.gen_warp[w].u_warp.decoded_q;

    always_comb begin
      if (rst_ni && occupied && decoded.unit.mma) begin
        start_waits_whole : assert (is_whole(u_subcore.u_issue.mmas[w]));
      end
    end
  end

  mma_t   mma;
  slots_t slots;
  logic [5:0] now, next, last;
  logic running, ready;

  assign {mma, slots} = {u_subcore.u_sequencer.mma_q, u_subcore.u_sequencer.slots};
  assign {now, next} = {u_subcore.u_sequencer.now_q, u_subcore.u_sequencer.next_q};
  assign {running, ready} = {u_subcore.u_sequencer.running_q, u_subcore.ready.mma};
  assign last = {slots.last, Cores == 1};

  always_comb begin
    if (rst_ni) begin
      if (u_subcore.start.mma) start_is_legal : assert (ready && is_whole(u_subcore.mma));
      if (u_subcore.claims.mma_reads[0].valid) mma_reads_while_running : assert (running);
      mma_is_counted : assert (4'(in_flight) == (4'd1 << $countones(last_steps)) - 4'd1);
      if (!running) mma_unit_is_free : assert (ready);
      if (running) begin
        mma_is_whole : assert (is_whole(mma));
        mma_is_newest : assert (u_subcore.claims.mma_writes[0] == {1'b1, mma.warp, mma.d});
        mma_keeps_time :
        assert (now <= last && ready == (now == last) && next == now + 6'(Cores) &&
            now % Cores == 0);
      end
    end
  end

endmodule
