// The answering half of loads: gathers eight rows from memory, and writes them to the registers
// of the oldest load in a cycle when the write port is free.

`include "tc_assert.svh"

module tc_load
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2,
    parameter int MemRows = 8,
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

    output reg_write_t             write_o,
    output half_t      [Cores-1:0] wdata_o,
    input  logic                   may_write_i,
    output logic                   loaded_o      // this write completes its register
);

  span_t span;
  logic no_spans, takes, gathers;
  logic [2:0] row_q, transfer_q;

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
  assign gathers = takes && row_q == 3'(BlockRows - MemRows);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      row_q <= '0;
      transfer_q <= '0;
    end else begin
      if (takes) row_q <= row_q + 3'(MemRows);
      if (gathers) transfer_q <= transfer_q == span.last ? '0 : transfer_q + 1'b1;
    end
  end

  half_t [1:0] gathered;

  tc_gather #(
      .MemRows(MemRows)
  ) u_gather (
      .clk_i,
      .take_i(takes),
      .swizzle_i(span.swizzle),
      .row_i(row_q),
      .data_i,
      .halves_o(gathered)
  );

  // The gathered rows wait for the write port. They take two turns at it if it is half as wide, or
  // if they are split: then they fill the same half of two registers.
  logic split, split_q, first_q, landing_q, full_q, writes, drains;
  logic [1:0] halves_q;
  reg_addr_t addr_q;

  assign split  = span.swizzle == Fp32Direct;
  assign writes = full_q && !landing_q && may_write_i;
  assign drains = writes && !first_q;

  // Single rows land a cycle late, and a lone core's port takes its data a cycle late. One without
  // the other costs a cycle for each register.
  localparam bit LandsLate = MemRows == 1 && Cores == 2;
  localparam bit LeavesLate = MemRows > 1 && Cores == 1;

  assign ready_o = !full_q || (drains && !LeavesLate);

  always_ff @(posedge clk_i) begin
    full_q <= rst_ni && (gathers || (full_q && !drains));
    landing_q <= gathers && LandsLate;

    if (ready_o) begin
      split_q <= split;
      first_q <= split || Cores == 1;
      halves_q <= split ? 2'b01 << transfer_q[0] : lanes_of(Cores, 1'b0);
      addr_q.warp <= span.first.warp;
      addr_q.index <= span.first.index + index_t'({transfer_q[2:1], transfer_q[0] && !split});
    end else if (writes) begin
      first_q <= 1'b0;
      if (split_q) addr_q.index <= addr_q.index + 1'b1;
      else halves_q <= 2'b10;
    end
  end

  if (Cores == 2) begin : gen_whole
    assign wdata_o = split_q ? {2{first_q ? gathered[0] : gathered[1]}} : gathered;
  end else begin : gen_halved
    logic was_first_q;
    always_ff @(posedge clk_i) was_first_q <= first_q;
    assign wdata_o = was_first_q ? gathered[0] : gathered[1];
  end

  assign write_o  = '{halves: full_q && !landing_q ? halves_q : '0, addr: addr_q};
  assign loaded_o = writes && halves_q[1];
  assign empty_o  = no_spans && !full_q;

  `TC_ASSERT(answer_was_asked_for, !valid_i || !no_spans)
  `TC_COVER(too_many_loads, full_o)

endmodule
