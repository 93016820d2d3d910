// From arriving lanes to started instructions: a barrier and a scoreboard for each warp, and an
// arbiter for each unit. An instruction can start in the cycle after its last lane arrives.
//
// The tensor cores stay with one warp until it stalls. That spreads the warps out in time, so that
// one's stores and first loads fall under another's products.

`include "tc_assert.svh"

module tc_issue
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter  int Warps    = 4,
    parameter  int Regs     = 64,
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

    input  logic      mma_ready_i,
    output logic      mma_start_o,
    output mma_t      mma_o,
    input  logic      chain_i,         // an mma that starts now can take this as its C:
    input  reg_addr_t chain_addr_i,
    input  logic      chain_fp32_i,
    input  logic      mma_read_i,
    input  logic      mma_done_i,
    input  warp_t     mma_done_warp_i,

    input  logic      access_ready_i,
    output logic      access_start_o,
    output access_t   access_o,
    input  logic      store_read_i,
    input  logic      loaded_i,
    input  reg_addr_t loaded_addr_i,

    input  logic  move_ready_i,
    output logic  move_start_o,
    output move_t move_o,
    input  logic  move_done_i,
    input  warp_t move_warp_i,

    output logic waiting_o,         // some warp has a whole instruction,
    output logic waiting_memory_o,  // which is a load or a store, or waits for one
    output logic gathering_o        // some warp has only some of its lanes
);

  decoded_t decoded;
  logic [Regs-1:0] factors, c, d;

  tc_decode #(
      .Regs(Regs)
  ) u_decode (
      .instr_i,
      .decoded_o(decoded),
      .factors_o(factors),
      .c_o(c),
      .d_o(d)
  );

  logic [Warps-1:0] empty, full, on_memory;
  logic [Warps-1:0] mma_request, access_request, move_request;
  logic [Warps-1:0] mma_grant, access_grant;
  mma_t mmas[Warps];
  access_t accesses[Warps];
  move_t moves[Warps];

  for (genvar w = 0; w < Warps; w++) begin : gen_warp
    /* verilator lint_off UNUSEDSIGNAL */  // the decoder has dealt with the other fields
    instr_t   instr;
    /* verilator lint_on UNUSEDSIGNAL */
    decoded_t decoded_q;
    logic [Regs-1:0] factors_q, c_q, d_q;
    logic follows_q, chained;
    logic arrive, divergent, waits_for_mma, waits_for_memory, can_start;
    unit_e unit;

    assign arrive = valid_i && warp_i == WarpBits'(w) && !full[w];

    tc_barrier u_barrier (
        .clk_i,
        .rst_ni,
        .arrive_i(arrive),
        .lanes_i,
        .instr_i,
        .release_i(release_o[w]),
        .empty_o(empty[w]),
        .full_o(full[w]),
        .divergent_o(divergent),
        .instr_o(instr)
    );

    always_ff @(posedge clk_i) begin
      if (arrive && empty[w]) begin
        decoded_q <= decoded;
        factors_q <= factors;
        c_q <= c;
        d_q <= d;
      end
    end

    always_comb begin
      if (divergent || decoded_q.fault != FaultNone) unit = UnitMove;
      else if (instr.op == OpMma) unit = UnitMma;
      else if (instr.op inside {OpLoad, OpStore}) unit = UnitMemory;
      else unit = UnitMove;
    end

    // The running mma is the same for many cycles before the next can start.
    always_ff @(posedge clk_i) begin
      follows_q <= chain_addr_i == {warp_t'(w), instr.c} && chain_fp32_i == instr.c_fp32;
    end

    assign chained = chain_i && follows_q;

    tc_scoreboard #(
        .Regs(Regs)
    ) u_scoreboard (
        .clk_i,
        .rst_ni,
        .valid_i(full[w]),
        .factors_i(factors_q),
        .c_i(c_q),
        .d_i(d_q),
        .mma_i(instr.op == OpMma),
        .writes_i(decoded_q.writes),
        .chained_i(chained),
        .waits_for_mma_o(waits_for_mma),
        .waits_for_memory_o(waits_for_memory),
        .start_mma_i(mma_grant[w]),
        .start_load_i(access_grant[w] && decoded_q.writes),
        .start_store_i(access_grant[w] && !decoded_q.writes),
        .mma_read_i,
        .mma_done_i(mma_done_i && mma_done_warp_i == warp_t'(w)),
        .store_read_i,
        .loaded_i(loaded_i && loaded_addr_i.warp == warp_t'(w)),
        .loaded_index_i(loaded_addr_i.index)
    );

    assign can_start = full[w] && !waits_for_mma && !waits_for_memory;
    assign mma_request[w] = can_start && unit == UnitMma && mma_ready_i;
    assign access_request[w] = can_start && unit == UnitMemory && access_ready_i;
    assign move_request[w] = can_start && unit == UnitMove && move_ready_i;
    assign on_memory[w] = full[w] && (waits_for_memory || (unit == UnitMemory && !waits_for_mma));
    assign release_o[w] = mma_grant[w] || access_grant[w] ||
        (move_done_i && move_warp_i == warp_t'(w));

    assign mmas[w] = '{
            warp: warp_t'(w),
            wide: instr.shape == Shape8x32 ? instr.b : instr.a,
            narrow: instr.shape == Shape8x32 ? instr.a : instr.b,
            c: instr.c,
            d: instr.d,
            oblong: instr.shape != Shape16x16,
            c_fp32: instr.c_fp32,
            d_fp32: instr.d_fp32,
            chained: chained
        };
    assign accesses[w] = '{
            store: !decoded_q.writes,
            span: '{
                first: {warp_t'(w), instr.d},
                last: decoded_q.last,
                swizzle: decoded_q.swizzle
            },
            order: decoded_q.order,
            address: instr.address[31:4],
            stride: instr.stride[31:4]
        };
    assign moves[w] = '{
            fault: divergent ? FaultDivergent : decoded_q.fault,
            read: !decoded_q.writes,
            fill: instr.op == OpFill,
            target: {warp_t'(w), instr.d},
            last: decoded_q.last,
            value: instr.address
        };
  end

  logic [WarpBits-1:0] mma_warp, access_warp, move_warp;
  logic [Warps-1:0] unused_move_grant;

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
  ) u_access_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(access_request),
      .advance_i(1'b1),
      .grant_o  (access_grant),
      .index_o  (access_warp)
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

  assign mma_start_o = |mma_request;
  assign mma_o = mmas[mma_warp];
  assign access_start_o = |access_request;
  assign access_o = accesses[access_warp];
  assign move_start_o = |move_request;
  assign move_o = moves[move_warp];

  assign ready_o = ~full;
  assign waiting_o = |full;
  assign waiting_memory_o = |on_memory;
  assign gathering_o = |(~empty & ~full);

  `TC_COVER(mma_beside_access, mma_start_o && access_start_o)
  `TC_COVER(mma_16x16, valid_i && instr_i.op == OpMma && instr_i.shape == Shape16x16)
  `TC_COVER(mma_32x8, valid_i && instr_i.op == OpMma && instr_i.shape == Shape32x8)
  `TC_COVER(mma_8x32, valid_i && instr_i.op == OpMma && instr_i.shape == Shape8x32)

endmodule
