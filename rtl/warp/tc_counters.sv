// Gives every cycle one cause, and counts them. An instruction that is waiting to start explains a
// stall before one that has started does.

`include "tc_assert.svh"

module tc_counters
  import tc_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic                stepping_i,
    input tc_warp_pkg::waits_t waits_i,
    input logic                memory_idle_i,
    input logic                matrix_idle_i,

    output activity_e activity_o,
    output counters_t counters_o
);

  always_comb begin
    if (stepping_i) activity_o = Busy;
    else if (waits_i.waiting_memory) activity_o = StallMemory;
    else if (waits_i.waiting) activity_o = StallOperands;
    else if (waits_i.gathering) activity_o = StallBarrier;
    else if (!memory_idle_i) activity_o = StallMemory;
    else if (!matrix_idle_i) activity_o = StallOperands;
    else activity_o = StallIdle;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      counters_o <= '0;
    end else begin
      counters_o.cycles <= counters_o.cycles + 1'b1;
      unique case (activity_o)
        Busy: counters_o.busy <= counters_o.busy + 1'b1;
        StallOperands: counters_o.stall_operands <= counters_o.stall_operands + 1'b1;
        StallMemory: counters_o.stall_memory <= counters_o.stall_memory + 1'b1;
        StallBarrier: counters_o.stall_barrier <= counters_o.stall_barrier + 1'b1;
        default: counters_o.stall_idle <= counters_o.stall_idle + 1'b1;
      endcase
    end
  end

  `TC_COVER(stall_operands, activity_o == StallOperands)
  `TC_COVER(stall_memory, activity_o == StallMemory)
  `TC_COVER(stall_barrier, activity_o == StallBarrier)
  `TC_COVER(stall_idle, activity_o == StallIdle)

endmodule
