// One warp's barrier: keeps the first instruction to arrive, and offers it once all 32 lanes are
// there. `full_o` rises in the cycle after the last lane, and falls in the cycle after a release.

`include "tc_assert.svh"

module tc_barrier
  import tc_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic               arrive_i,  // never while full
    input logic   [Lanes-1:0] lanes_i,
    input instr_t             instr_i,
    input logic               release_i, // only while full

    output logic   gathering_o,  // some lanes are there, but not all
    output logic   full_o,
    output logic   divergent_o,  // lanes brought different instructions, or one came twice
    output instr_t instr_o
);

  logic [Lanes-1:0] lanes_q;
  instr_t incoming;

  always_comb begin
    incoming = instr_i;
    incoming.reserved = '0;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || release_i) begin
      lanes_q <= '0;
      gathering_o <= 1'b0;
      full_o <= 1'b0;
      divergent_o <= 1'b0;
    end else if (arrive_i && lanes_i != '0) begin
      lanes_q <= lanes_q | lanes_i;
      gathering_o <= !(&(lanes_q | lanes_i));
      full_o <= &(lanes_q | lanes_i);
      if (gathering_o && (incoming != instr_o || (lanes_q & lanes_i) != '0)) divergent_o <= 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (arrive_i && !gathering_o) instr_o <= incoming;
  end

  `TC_ASSERT(flags_follow_lanes, full_o == &lanes_q && gathering_o == (lanes_q != '0 && !full_o))
  `TC_ASSERT(never_releases_early, !release_i || &lanes_q)
  `TC_ASSERT(no_arrival_while_full, !(arrive_i && full_o))
  `TC_COVER(late_lanes, arrive_i && gathering_o && &(lanes_q | lanes_i))
  `TC_COVER(lane_twice, arrive_i && (lanes_q & lanes_i) != '0)
  `TC_COVER(lanes_disagree, arrive_i && gathering_o && incoming != instr_o)

endmodule
