// One warp's next instruction. It gathers its lanes at the barrier, waits until the scoreboard
// finds its registers free, and then asks for its unit: at the earliest in the cycle after its last
// lane.

`include "tc_assert.svh"

module tc_warp
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Regs = 64
) (
    input logic  clk_i,
    input logic  rst_ni,
    input warp_t warp_i,  // a constant

    // Lanes arrive. They are taken unless `waits_o.waiting`.
    input logic                 arrive_i,
    input logic     [Lanes-1:0] lanes_i,
    input instr_t               instr_i,
    input decoded_t             decoded_i,
    input logic     [ Regs-1:0] uses_i,

    input  claims_t claims_i,
    output waits_t  waits_o,

    output units_t      wants_o,
    output mma_t        mma_o,
    output load_store_t load_store_o,
    output move_t       move_o,
    input  logic        release_i      // an mma, a load or a store starts, or a move is done
);

  instr_t instr;
  decoded_t decoded_q;
  logic [Regs-1:0] uses_q;
  logic arrives, gathering, full, divergent;

  assign arrives = arrive_i && !full;

  tc_barrier u_barrier (
      .clk_i,
      .rst_ni,
      .arrive_i(arrives),
      .lanes_i,
      .instr_i,
      .release_i,
      .gathering_o(gathering),
      .full_o(full),
      .divergent_o(divergent),
      .instr_o(instr)
  );

  always_ff @(posedge clk_i) begin
    if (arrives && !gathering) begin
      decoded_q <= decoded_i;
      uses_q <= uses_i;
    end
  end

  units_t unit;
  logic waits_for_mma, waits_for_memory, chained;

  assign unit = divergent ? '{move: 1'b1, default: 1'b0} : decoded_q.unit;

  tc_scoreboard #(
      .Regs(Regs)
  ) u_scoreboard (
      .clk_i,
      .rst_ni,
      .warp_i,
      .claims_i,
      .valid_i(full),
      .decoded_i(decoded_q),
      .c_fp32_i(instr.c_fp32),
      .uses_i(uses_q),
      .starts_load_i(release_i && unit.memory && decoded_q.writes),
      .waits_for_mma_o(waits_for_mma),
      .waits_for_memory_o(waits_for_memory),
      .chained_o(chained)
  );

  assign wants_o = full && !waits_for_mma && !waits_for_memory ? unit : '0;
  assign waits_o = '{
          waiting: full,
          waiting_memory: full && (waits_for_memory || (unit.memory && !waits_for_mma)),
          gathering: gathering
      };

  // The instruction, as each unit would have it.

  assign mma_o = '{
          warp: warp_i,
          kind: decoded_q.kind == Mma884Long && chained ? Mma884 : decoded_q.kind,
          a: decoded_q.a,
          b: decoded_q.b,
          c: decoded_q.c,
          d: decoded_q.d,
          a_col_major: instr.shape[0],
          b_col_major: instr.shape[1],
          c_fp32: instr.c_fp32,
          d_fp32: instr.d_fp32,
          chained: chained
      };
  assign load_store_o = '{
          store: !decoded_q.writes,
          fragment: {warp_i, decoded_q.d.first, decoded_q.last_transfer, decoded_q.swizzle},
          last: decoded_q.d.last,
          order: decoded_q.order,
          address: instr.address[31:4],
          stride: instr.stride[31:4]
      };
  assign move_o = '{
          fault: divergent ? FaultDivergent : decoded_q.fault,
          read: !decoded_q.writes,
          fill: instr.op == OpFill,
          warp: warp_i,
          regs: decoded_q.d,
          value: instr.address
      };

  logic unused;  // the decoder has dealt with the other fields
  assign unused = ^instr;

  `TC_COVER(chained_mma, release_i && unit.mma && chained)
  `TC_COVER(d_is_a_factor, release_i && unit.mma && decoded_q.d.first == decoded_q.a.first)
  `TC_COVER(d_is_part_of_c, release_i && unit.mma && decoded_q.d.first == decoded_q.c.last)

endmodule
