// From arriving lanes to started instructions: one decoder, a tc_warp for each warp, and an arbiter
// for each of the three units. All three can start an instruction in the same cycle.
//
// The dot units stay with one warp until it stalls. That spreads the warps out in time, so that
// one's stores and first loads fall under another's products.

`include "tc_assert.svh"

module tc_issue
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Warps = 4,
    parameter int Regs = 64,
    parameter bit HasMma884 = 1'b1,
    localparam int WarpBits = index_bits(Warps)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  valid_i,
    input  logic   [WarpBits-1:0] warp_i,
    input  logic   [   Lanes-1:0] lanes_i,
    input  instr_t                instr_i,
    output logic   [   Warps-1:0] ready_o,
    output logic   [   Warps-1:0] release_o,

    input  units_t      units_ready_i,
    output units_t      start_o,
    output mma_t        mma_o,
    output load_store_t load_store_o,
    output move_t       move_o,

    input  claims_t             claims_i,
    input  logic    [Warps-1:0] moved_i,   // that warp's move is done
    output waits_t              waits_o
);

  decoded_t decoded;
  logic [Regs-1:0] uses;

  tc_decode #(
      .Regs(Regs),
      .HasMma884(HasMma884)
  ) u_decode (
      .valid_i,
      .instr_i,
      .decoded_o(decoded),
      .uses_o(uses)
  );

  logic [Warps-1:0] mma_request, memory_request, move_request;
  logic [Warps-1:0] mma_grant, memory_grant, unused_move_grant;
  mma_t mmas[Warps];
  load_store_t load_stores[Warps];
  move_t moves[Warps];
  waits_t waits[Warps];

  for (genvar w = 0; w < Warps; w++) begin : gen_warp
    units_t wants;

    tc_warp #(
        .Regs(Regs)
    ) u_warp (
        .clk_i,
        .rst_ni,
        .warp_i(warp_t'(w)),
        .arrive_i(valid_i && warp_i == WarpBits'(w)),
        .lanes_i,
        .instr_i,
        .decoded_i(decoded),
        .uses_i(uses),
        .claims_i,
        .waits_o(waits[w]),
        .wants_o(wants),
        .mma_o(mmas[w]),
        .load_store_o(load_stores[w]),
        .move_o(moves[w]),
        .release_i(release_o[w])
    );

    assign {mma_request[w], memory_request[w], move_request[w]} = wants & units_ready_i;
    assign ready_o[w] = !waits[w].waiting;
  end

  logic [WarpBits-1:0] mma_warp, memory_warp, move_warp;

  tc_arbiter #(
      .Count(Warps)
  ) u_mma_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(mma_request),
      .advance_i(1'b0),
      .grant_o  (mma_grant),
      .index_o  (mma_warp)
  );

  tc_arbiter #(
      .Count(Warps)
  ) u_memory_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(memory_request),
      .advance_i(1'b1),
      .grant_o  (memory_grant),
      .index_o  (memory_warp)
  );

  tc_arbiter #(
      .Count(Warps)
  ) u_move_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(move_request),
      .advance_i(1'b1),
      .grant_o  (unused_move_grant),
      .index_o  (move_warp)
  );

  assign start_o = '{mma: |mma_request, memory: |memory_request, move: |move_request};
  assign mma_o = mmas[mma_warp];
  assign load_store_o = load_stores[memory_warp];
  assign move_o = moves[move_warp];
  assign release_o = mma_grant | memory_grant | moved_i;

  always_comb begin
    waits_o = '0;
    for (int w = 0; w < Warps; w++) waits_o |= waits[w];
  end

  `TC_COVER(mma_beside_memory, start_o.mma && start_o.memory)
  `TC_COVER(mma_16x16, valid_i && instr_i.op == OpMma && instr_i.shape == Shape16x16)
  `TC_COVER(mma_32x8, valid_i && instr_i.op == OpMma && instr_i.shape == Shape32x8)
  `TC_COVER(mma_8x32, valid_i && instr_i.op == OpMma && instr_i.shape == Shape8x32)

endmodule
