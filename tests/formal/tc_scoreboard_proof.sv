// The scoreboard never lets a hazard through, on one register that the prover chooses. The rest of
// the sub-core is free to do anything that tc_claim_rules allows.
module tc_scoreboard_proof
  import tc_warp_pkg::*;
(
    input logic            clk_i,
    input logic            reset_i,
    input logic     [ 5:0] choice_i,
    input claims_t         claims_i,
    input logic            valid_i,
    input decoded_t        decoded_i,
    input logic            c_fp32_i,
    input logic     [63:0] uses_i,
    input logic            start_i,
    input logic            leave_i     // without starting, as a bad instruction does
);

  logic started_q = 1'b0;
  logic [5:0] watched_q;
  logic rst_ni, waits_for_mma, waits_for_memory, chained, may_start, starts_load;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (!started_q) watched_q <= choice_i;
  end

  assign rst_ni = started_q && !reset_i;
  assign may_start = rst_ni && valid_i && decoded_i.fault == tc_pkg::FaultNone &&
      !waits_for_mma && !waits_for_memory;
  assign starts_load = may_start && start_i && decoded_i.unit.memory && decoded_i.writes;

  tc_scoreboard u_scoreboard (
      .warp_i(warp_t'(0)),
      .starts_load_i(starts_load),
      .waits_for_mma_o(waits_for_mma),
      .waits_for_memory_o(waits_for_memory),
      .chained_o(chained),
      .*
  );

  logic is_factor, is_c, is_d, mma_will_write, mma_will_read, store_will_read;

  tc_claim_rules u_rules (
      .watched_i(watched_q),
      .gathering_i(1'b0),
      .release_i((may_start && start_i) || (valid_i && leave_i)),
      .is_factor_o(is_factor),
      .is_c_o(is_c),
      .is_d_o(is_d),
      .mma_writes_o(mma_will_write),
      .mma_reads_o(mma_will_read),
      .store_reads_o(store_will_read),
      .*
  );

  // Loads make no claims, so this is a plain record of them.
  logic load_will_write_q;

  always_ff @(posedge clk_i) begin
    if (claims_i.loaded && claims_i.loaded_addr.warp == 0) begin
      if (claims_i.loaded_addr.index[5:0] == watched_q) load_will_write_q <= 1'b0;
    end
    if (starts_load && is_d) load_will_write_q <= 1'b1;
    if (!rst_ni) load_will_write_q <= 1'b0;
  end

  // What the next instruction does with the register. One mma follows another down the timetable,
  // so its writes come after all of the other's reads and writes.
  logic mma, reads, writes;

  assign mma = decoded_i.unit.mma;
  assign reads = is_factor || (is_c && !chained) || (is_d && !decoded_i.writes);
  assign writes = is_d && decoded_i.writes;

  always_comb begin
    if (may_start && reads) no_read_after_write : assert (!mma_will_write && !load_will_write_q);
    if (may_start && writes) begin
      no_write_after_write : assert (!load_will_write_q && (mma || !mma_will_write));
      no_write_after_read : assert (!store_will_read && (mma || !mma_will_read));
    end
    if (rst_ni && load_will_write_q) begin  // this only makes the induction go through
      lemma_load :
      assert (u_scoreboard.loading_q[watched_q] ||
          (u_scoreboard.load_started_q && uses_i[watched_q]));
    end
    reaches_chain : cover (may_start && is_c && mma_will_write);
    reaches_wait : cover (rst_ni && valid_i && reads && load_will_write_q);
  end

endmodule
