// The answering half of loads: gathers eight rows from memory, and writes them to the registers
// of the oldest load in a cycle when the write port is free.

`include "tc_assert.svh"

module tc_load
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int MemRows  = 8,
    parameter int MaxLoads = 16
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic  push_i,
    input  span_t span_i,
    output logic  full_o,
    output logic  empty_o,

    input  logic               valid_i,
    output logic               ready_o,
    input  row_t [MemRows-1:0] data_i,

    output reg_write_t write_o,
    output reg_t       wdata_o,
    input  logic       may_write_i,
    output logic       loaded_o      // this write completes its register
);

  localparam int Beats = BlockRows / MemRows;

  span_t span;
  logic no_spans, takes, gathers;
  logic [2:0] beat_q, transfer_q;

  tc_fifo #(
      .Width($bits(span_t)),
      .Depth(MaxLoads)
  ) u_spans (
      .clk_i,
      .rst_ni,
      .push_i,
      .data_i (span_i),
      .full_o,
      .pop_i  (gathers && transfer_q == span.last),
      .data_o (span),
      .empty_o(no_spans)
  );

  assign takes   = valid_i && ready_o;
  assign gathers = takes && beat_q == 3'(Beats - 1);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      beat_q <= '0;
      transfer_q <= '0;
    end else begin
      if (takes) beat_q <= gathers ? '0 : beat_q + 1'b1;
      if (gathers) transfer_q <= transfer_q == span.last ? '0 : transfer_q + 1'b1;
    end
  end

  row_t [Beats-1:0][MemRows-1:0] rows_q;

  always_ff @(posedge clk_i) begin
    for (int b = 0; b < Beats; b++) if (ready_o && beat_q == 3'(b)) rows_q[b] <= data_i;
  end

  // The gathered rows wait for the write port. Split ones fill half of two registers, in turn.
  swizzle_e swizzle_q;
  logic split, even_q, gathered, drains;

  assign split = span.swizzle == Fp32Direct;
  assign gathered = write_o.halves != '0;
  assign drains = may_write_i && !even_q;

  // A narrow port can afford to pause while it waits, which keeps 1,024 enables off a long path.
  assign ready_o = !gathered || (Beats == 1 && drains);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) write_o.halves <= '0;
    else if (gathers) write_o.halves <= split ? 2'b01 << transfer_q[0] : 2'b11;
    else if (drains) write_o.halves <= '0;

    if (ready_o) begin
      swizzle_q <= span.swizzle;
      even_q <= split;
      write_o.addr.warp <= span.first.warp;
      write_o.addr.index <= span.first.index + index_t'({transfer_q[2:1], transfer_q[0] && !split});
    end else if (may_write_i) begin
      even_q <= 1'b0;
      write_o.addr.index <= write_o.addr.index + 1'b1;
    end
  end

  assign wdata_o  = tc_layout_pkg::to_register(swizzle_q, !even_q, rows_q);
  assign loaded_o = may_write_i && write_o.halves[1];
  assign empty_o  = no_spans && !gathered;

  `TC_ASSERT(answer_was_asked_for, !valid_i || !no_spans)
  `TC_COVER(too_many_loads, full_o)

endmodule
