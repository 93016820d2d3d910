// Everything that a command does, in order: the bursts to read, the steps, and the bursts to write.
// It touches no data, and starts afresh whenever run_i rises.
//
//   blocks --+--> slices --+--> sequencer -----------> step_o
//            |             '--> bursts of A and B --+-> read_o
//            +----------------> bursts of C --------'
//            '----------------> bursts of D ----------> write_o
//
// A late slice stops the core at once, and a late C or D only a whole block later. So A and B have
// the bus whenever they want it, C comes next, and D takes what is left.
module tc_gemm_schedule
  import tc_gemm_pkg::*;
#(
    parameter int BlockRows = 128,
    parameter int BlockColumns = 256,
    parameter int SliceDepth = 32
) (
    input logic     clk_i,
    input logic     run_i,
    input command_t command_i,

    output burst_t read_o,
    input  logic   read_taken_i,
    input  event_t arrived_i,     // a slot is full
    input  event_t loaded_i,      // a bank has its C

    output step_t  step_o,
    input  event_t summed_i, // a bank has its D

    output burst_t write_o,
    input  logic   write_taken_i,
    input  event_t stored_i,       // a bank is empty

    output logic      done_o,
    output activity_t activity_o
);

  block_t fetch, load, store;
  transfer_t operands;
  slice_t slice;
  burst_t operand_burst, c_burst, d_burst;
  logic [1:0] summing;
  logic fetched, used, starved, sum_waits, operands_ready, c_ready, d_ready;

  tc_gemm_blocks #(
      .BlockRows   (BlockRows),
      .BlockColumns(BlockColumns)
  ) u_blocks (
      .clk_i,
      .run_i,
      .m_i        (command_i.m),
      .n_i        (command_i.n),
      .has_c_i    (command_i.has_c),
      .fetch_o    (fetch),
      .fetched_i  (fetched),
      .load_o     (load),
      .loading_i  (load.valid && c_ready),
      .loaded_i,
      .summing_o  (summing),
      .summed_i,
      .store_o    (store),
      .storing_i  (store.valid && d_ready),
      .stored_i,
      .sum_waits_o(sum_waits),
      .done_o
  );

  tc_gemm_slices #(
      .SliceDepth(SliceDepth)
  ) u_slices (
      .clk_i,
      .run_i,
      .k_i             (command_i.k),
      .a_i             (command_i.a),
      .b_i             (command_i.b),
      .block_i         (fetch),
      .fetched_o       (fetched),
      .transfer_o      (operands),
      .transfer_ready_i(operands_ready),
      .arrived_i,
      .slice_o         (slice),
      .used_i          (used)
  );

  tc_gemm_sequencer u_sequencer (
      .clk_i,
      .run_i,
      .slice_i  (slice),
      .summing_i(summing),
      .used_o   (used),
      .step_o,
      .starved_o(starved)
  );

  // Who has the bus. These lag by a cycle, which costs nothing and keeps the paths short.
  logic operands_first_q, reads_first_q;

  always_ff @(posedge clk_i) begin
    operands_first_q <= operands.valid || !operands_ready;
    reads_first_q <= operands.valid || !operands_ready || !c_ready;
  end

  assign read_o = operands_first_q ? operand_burst : c_burst;

  always_comb begin
    write_o = d_burst;
    write_o.valid = d_burst.valid && !reads_first_q;
  end

  tc_gemm_bursts u_operand_bursts (
      .clk_i,
      .run_i,
      .transfer_i(operands),
      .ready_o   (operands_ready),
      .burst_o   (operand_burst),
      .taken_i   (read_taken_i && operands_first_q)
  );

  tc_gemm_bursts u_c_bursts (
      .clk_i,
      .run_i,
      .transfer_i({load.valid, MatrixC, load.bank, command_i.c, load.window}),
      .ready_o   (c_ready),
      .burst_o   (c_burst),
      .taken_i   (read_taken_i && !operands_first_q)
  );

  tc_gemm_bursts u_d_bursts (
      .clk_i,
      .run_i,
      .transfer_i({store.valid, MatrixD, store.bank, command_i.d, store.window}),
      .ready_o   (d_ready),
      .burst_o   (d_burst),
      .taken_i   (write_taken_i)
  );

  assign activity_o = '{
          busy: step_o.valid,
          stall_read: starved && !sum_waits,
          stall_write: starved && sum_waits
      };

endmodule
