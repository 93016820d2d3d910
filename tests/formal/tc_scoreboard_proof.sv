// The scoreboard never lets a hazard through. A plain record follows one register, which the prover
// chooses, through the instructions in flight.
//
// The rest of the sub-core is free to do anything that this harness and the scoreboard's own
// assertions about its inputs allow. tc_subcore_proof shows that it keeps to those.
module tc_scoreboard_proof (
    input logic        clk_i,
    input logic        reset_i,
    input logic [ 5:0] choice_i,
    input logic [63:0] factors_i,
    input logic [63:0] c_i,
    input logic [63:0] d_i,
    input logic        mma_i,
    input logic        writes_i,
    input logic        chained_i,
    input logic        arrive_i,
    input logic        start_i,
    input logic        leave_i,
    input logic        mma_read_i,
    input logic        mma_done_i,
    input logic        store_read_i,
    input logic        loaded_i,
    input logic [ 7:0] loaded_index_i
);

  logic started_q = 1'b0;
  logic [5:0] watched_q;
  logic rst_ni, waits_for_mma, waits_for_memory, start_mma, start_load, start_store;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (!started_q) watched_q <= choice_i;
  end

  assign rst_ni = started_q && !reset_i;

  // The next instruction holds still until it starts, or leaves as a move does.
  logic [63:0] factors_q, c_q, d_q;
  logic valid_q, mma_q, writes_q, may_start;

  always_ff @(posedge clk_i) begin
    valid_q <= rst_ni && (valid_q ? !(may_start && start_i) && !leave_i : arrive_i);
    if (!valid_q) {factors_q, c_q, d_q, mma_q, writes_q} <= {factors_i, c_i, d_i, mma_i, writes_i};
  end

  assign may_start   = rst_ni && valid_q && !waits_for_mma && !waits_for_memory;
  assign start_mma   = may_start && start_i && mma_q;
  assign start_load  = may_start && start_i && !mma_q && writes_q;
  assign start_store = may_start && start_i && !mma_q && !writes_q;

  tc_scoreboard u_scoreboard (
      .valid_i(valid_q),
      .factors_i(factors_q),
      .c_i(c_q),
      .d_i(d_q),
      .mma_i(mma_q),
      .writes_i(writes_q),
      .waits_for_mma_o(waits_for_mma),
      .waits_for_memory_o(waits_for_memory),
      .start_mma_i(start_mma),
      .start_load_i(start_load),
      .start_store_i(start_store),
      .*
  );

  // The record. Bit n of `will_write` is for the nth oldest mma in flight.
  logic [3:0] will_write, will_write_q;
  logic [1:0] mmas, mmas_q;
  logic mma_will_read_q, store_will_read_q, load_will_write_q;
  logic is_factor, is_c, is_d;

  assign {is_factor, is_c, is_d} = {factors_q[watched_q], c_q[watched_q], d_q[watched_q]};
  assign will_write = will_write_q >> mma_done_i;
  assign mmas = mmas_q - 2'(mma_done_i);

  always_ff @(posedge clk_i) begin
    will_write_q <= will_write | 4'(start_mma && is_d) << mmas;
    mmas_q <= mmas + 2'(start_mma);
    if (mma_read_i) mma_will_read_q <= 1'b0;
    if (store_read_i) store_will_read_q <= 1'b0;
    if (loaded_i && loaded_index_i == 8'(watched_q)) load_will_write_q <= 1'b0;
    if (start_mma && (is_factor || is_c)) mma_will_read_q <= 1'b1;
    if (start_store && is_d) store_will_read_q <= 1'b1;
    if (start_load && is_d) load_will_write_q <= 1'b1;
    if (!rst_ni) {will_write_q, mmas_q} <= '0;
    if (!rst_ni) {mma_will_read_q, store_will_read_q, load_will_write_q} <= '0;
  end

  // What the next instruction does with the register. One mma follows another down a pipeline of
  // fixed length, so its writes come after all of the other's reads and writes.
  logic reads, writes;
  assign reads  = is_factor || (is_c && !chained_i) || (is_d && !writes_q && !mma_q);
  assign writes = is_d && writes_q;

  always_comb begin
    if (rst_ni && mma_done_i && u_scoreboard.mma_reads_q != 0) assume (u_scoreboard.older_q);
    if (may_start && reads) no_read_after_write : assert (will_write_q == 0 && !load_will_write_q);
    if (may_start && writes) begin
      no_write_after_write : assert (!load_will_write_q && (mma_q || will_write_q == 0));
      no_write_after_read : assert (!store_will_read_q && (mma_q || !mma_will_read_q));
    end
    reaches_overlap : cover (may_start && writes && mmas_q == 2 && start_load);
    reaches_wait : cover (rst_ni && valid_q && reads && mmas_q == 2 && will_write_q == 4'b0001);
  end

endmodule
