// A command's life: it waits, is checked, runs, lets the bus fall quiet, and is counted.
//
// A failure or an abort ends Run at once. That clears the parts that make bursts, while the reader
// and the writer complete those that the bus has seen. Until the host clears the cause, later
// commands are counted without running, since they may depend on the one that failed.

`include "tc_assert.svh"

module tc_gemm_control
  import tc_gemm_pkg::*;
#(
    parameter logic [31:0] MemoryFirst = '0,
    parameter logic [31:0] MemoryLast  = '1
) (
    input logic clk_i,
    input logic rst_ni,

    input  order_t   order_i,
    input  command_t command_i,  // the one in the registers
    input  cause_e   flaw_i,
    output status_t  status_o,

    output command_t command_o,      // the one that runs
    output logic     run_o,
    input  logic     stored_i,       // the last block has left its bank
    input  cause_e   read_error_i,
    input  cause_e   write_error_i,
    input  logic     quiet_i         // the bus owes nothing and is owed nothing
);

  typedef enum logic [2:0] {
    Idle,
    Check,
    Run,
    Drain,
    Finish
  } state_e;

  state_e state_d, state_q;
  cause_e flaw_q, verdict, failure, cause_q;
  logic waiting_q, take, checked, busy;
  logic [31:0] started_q, finished_q, failed_q;

  tc_gemm_check #(
      .MemoryFirst(MemoryFirst),
      .MemoryLast (MemoryLast)
  ) u_check (
      .clk_i,
      .enable_i (state_q == Check),
      .command_i(command_o),
      .done_o   (checked),
      .cause_o  (verdict)
  );

  assign take = state_q == Idle && waiting_q;
  assign busy = state_q != Idle || waiting_q;

  always_comb begin
    failure = NoFailure;
    if (order_i.stop && busy) failure = Aborted;
    if (write_error_i != NoFailure) failure = write_error_i;
    if (read_error_i != NoFailure) failure = read_error_i;
    if (state_q == Check && checked && verdict != NoFailure) failure = verdict;
    if (state_q == Check && flaw_q != NoFailure) failure = flaw_q;

    state_d = state_q;
    case (state_q)
      Idle: if (waiting_q) state_d = Check;
      Check: begin
        if (checked && verdict == NoFailure) state_d = Run;
        if (cause_q != NoFailure) state_d = Finish;
      end
      Run: if (stored_i || cause_q != NoFailure) state_d = Drain;
      Drain: if (quiet_i) state_d = Finish;
      default: state_d = Idle;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= state_d;
    run_o   <= state_d == Run;
    if (state_q == Idle) {command_o, flaw_q} <= {command_i, flaw_i};

    if (take) waiting_q <= 1'b0;
    if (order_i.start) begin
      waiting_q <= 1'b1;
      started_q <= started_q + 1'b1;
    end
    if (state_q == Finish) finished_q <= finished_q + 1'b1;

    if (cause_q == NoFailure) begin
      cause_q  <= failure;
      failed_q <= finished_q + 1'b1;
    end
    if (order_i.clear) cause_q <= NoFailure;

    if (!rst_ni) begin
      state_q <= Idle;
      cause_q <= NoFailure;
      {run_o, waiting_q, started_q, finished_q} <= '0;
    end
  end

  assign status_o = '{
          busy: busy,
          waiting: waiting_q,
          finish: state_q == Finish,
          cause: cause_q,
          failed: cause_q == NoFailure ? '0 : failed_q,
          started: started_q,
          finished: finished_q
      };

  `TC_ASSERT(QuietBetweenCommands, quiet_i || state_q == Run || state_q == Drain)
  `TC_COVER(StartsWhileRunning, order_i.start && state_q == Run)
  `TC_COVER(SkipsAfterFailure, take && cause_q != NoFailure)
  `TC_COVER(AbortsWhileRunning, failure == Aborted && state_q == Run && !quiet_i)
  `TC_COVER(FailsWhileDraining, failure != NoFailure && cause_q == NoFailure && state_q == Drain)

endmodule
