// Turns one load or store at a time into transfers of eight rows, one for each register, and hands
// them to tc_mem_port.
//
// A load's transfer takes a cycle, and the load moves on as soon as it has asked: tc_load deals
// with the answers. A store's transfer first reads its two parts, and starts when their data comes.

`include "tc_assert.svh"

module tc_transfers
  import tc_warp_pkg::*;
  import tc_transpose_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic clk_i,
    input logic rst_ni,

    output logic        ready_o,
    input  logic        start_i,
    input  load_store_t load_store_i,
    output logic        idle_o,

    output claim_t    will_read_o,
    output reg_read_t read_o,
    input  logic      may_read_i,

    input  logic      port_free_i,
    output transfer_t transfer_o,

    input  logic      loads_full_i,
    output logic      load_begins_o,
    output fragment_t load_o
);

  load_store_t op_q;
  fragment_t   fragment;
  logic active_q, part_q;
  logic [2:0] transfer_q, next_transfer;
  logic [1:0] take_q, upper_q;  // what the last cycle's read was for
  logic last_turn, data_due, turns, advances, finishes;

  assign fragment = op_q.fragment;
  assign last_turn = part_q || !op_q.store || one_turn(Cores, fragment.swizzle);
  assign next_transfer = transfer_q + 1'b1;

  assign data_due = take_q[1];
  assign turns = active_q && port_free_i && !data_due && (op_q.store ? may_read_i : !loads_full_i);
  assign advances = turns && last_turn;
  assign finishes = advances && transfer_q == fragment.last_transfer;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      active_q <= 1'b0;
      take_q   <= '0;
    end else begin
      active_q <= start_i || (active_q && !finishes);
      take_q   <= turns && op_q.store ? {last_turn, !part_q} : '0;
    end
  end

  // The read's address comes from registers, so each turn works out the next one's.
  turn_t  next_turn;
  index_t index_q;
  logic   read_upper_q;

  assign next_turn = turn_of(fragment.swizzle, last_turn ? next_transfer : transfer_q, !last_turn);

  // `op_q` outlasts a store's last read by the one cycle that its data needs.
  always_ff @(posedge clk_i) begin
    upper_q <= one_turn(Cores, fragment.swizzle) ? 2'b10 : {2{read_upper_q}};
    if (!active_q) begin
      op_q <= load_store_i;
      {transfer_q, part_q} <= '0;
      {index_q, read_upper_q} <= {load_store_i.fragment.first.index, 1'b0};
    end else if (turns) begin
      if (last_turn) transfer_q <= next_transfer;
      part_q <= !last_turn;
      index_q <= fragment.first.index + index_t'(next_turn.offset);
      read_upper_q <= next_turn.upper;
    end
  end

  rows_t rows;

  tc_address u_address (
      .clk_i,
      .address_i(op_q.address),
      .stride_i(op_q.stride),
      .order_i(op_q.order),
      .swizzle_i(fragment.swizzle),
      .restart_i(!active_q),
      .advance_i(advances),
      .next_i(next_transfer),
      .rows_o(rows)
  );

  logic stores, loads;

  assign stores = active_q && op_q.store;
  assign loads = turns && !op_q.store;

  assign ready_o = !active_q;
  assign idle_o = !active_q && !data_due;
  assign will_read_o = '{stores, fragment.first.warp, {fragment.first.index, op_q.last}};
  assign read_o = '{valid: stores, upper: read_upper_q, addr: {fragment.first.warp, index_q}};
  assign transfer_o = '{
          start: loads || data_due,
          store: op_q.store,
          rows: rows,
          swizzle: fragment.swizzle,
          take: take_q,
          upper: upper_q
      };
  assign load_begins_o = loads && transfer_q == '0;
  assign load_o = fragment;

  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(load_fp16_direct, loads && fragment.swizzle == Fp16Direct)
  `TC_COVER(load_fp16_transposed, loads && fragment.swizzle == Fp16Transposed)
  `TC_COVER(load_fp32_direct, loads && fragment.swizzle == Fp32Direct)
  `TC_COVER(load_fp32_transposed, loads && fragment.swizzle == Fp32Transposed)
  `TC_COVER(store_fp16_direct, stores && fragment.swizzle == Fp16Direct)
  `TC_COVER(store_fp16_transposed, stores && fragment.swizzle == Fp16Transposed)
  `TC_COVER(store_fp32_direct, stores && fragment.swizzle == Fp32Direct)
  `TC_COVER(store_fp32_transposed, stores && fragment.swizzle == Fp32Transposed)

endmodule
