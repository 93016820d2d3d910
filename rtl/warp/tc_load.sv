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
  row_t [Beats-1:0][MemRows-1:0] rows_q;
  logic [2:0] beat_q, transfer_q;
  logic gathered_q, odd_q;
  logic split, writes, drains, takes, last_beat;

  tc_fifo #(
      .Width($bits(span_t)),
      .Depth(MaxLoads)
  ) u_spans (
      .clk_i,
      .rst_ni,
      .push_i,
      .data_i(span_i),
      .full_o,
      .pop_i (drains && transfer_q == span.last),
      .data_o(span),
      .empty_o
  );

  assign split = span.swizzle == Fp32Direct;  // half of two registers, not the whole of one
  assign writes = gathered_q && may_write_i;
  assign drains = writes && (odd_q || !split);
  assign ready_o = !gathered_q || drains;
  assign takes = valid_i && ready_o;
  assign last_beat = beat_q == 3'(Beats - 1);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      gathered_q <= 1'b0;
      beat_q <= '0;
      transfer_q <= '0;
      odd_q <= 1'b0;
    end else begin
      if (ready_o) gathered_q <= valid_i && last_beat;
      if (takes) beat_q <= last_beat ? '0 : beat_q + 1'b1;
      if (writes) odd_q <= !drains;
      if (drains) transfer_q <= transfer_q == span.last ? '0 : transfer_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    for (int b = 0; b < Beats; b++) if (takes && beat_q == 3'(b)) rows_q[b] <= data_i;
  end

  logic [2:0] offset;
  assign offset = split ? {transfer_q[2:1], odd_q} : transfer_q;

  assign write_o.halves = !gathered_q ? 2'b00 : split ? 2'b01 << transfer_q[0] : 2'b11;
  assign write_o.addr = {span.first.warp, span.first.index + index_t'(offset)};
  assign wdata_o = tc_layout_pkg::to_register(span.swizzle, odd_q, rows_q);
  assign loaded_o = writes && write_o.halves[1];

  `TC_ASSERT(answer_was_asked_for, !gathered_q || !empty_o)
  `TC_COVER(too_many_loads, full_o)

endmodule
