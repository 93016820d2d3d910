// The matrix unit: a sequencer, operand buffers, the tensor cores and their accumulators. Its
// latency is fixed, and nothing can stall it. It takes an mma every 64 / Cores cycles.

`include "tc_assert.svh"

module tc_mma
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic clk_i,
    input logic rst_ni,

    output logic ready_o,
    input  logic start_i,
    input  mma_t mma_i,

    output logic      chain_o,       // an mma that starts now meets this D as it leaves the cores
    output reg_addr_t chain_addr_o,
    output logic      chain_fp32_o,

    output reg_read_t              read_o,
    input  half_t      [Cores-1:0] rdata_i,
    output logic                   last_read_o,
    output reg_write_t             write_o,
    output half_t      [Cores-1:0] wdata_o,
    output logic                   writes_next_o,  // `write_o` is in use in the next cycle
    output logic                   done_o,         // the last write is two cycles away
    output warp_t                  done_warp_o,

    output logic stepping_o,
    output logic idle_o
);

  // Cycles from the sequencer to each user of a step.
  localparam int AtBuffers = 10 / Cores - 1;
  localparam int AtCores = AtBuffers + 1;
  localparam int AtC = AtCores + tc_arith_pkg::DotLead - 1;
  localparam int AtResult = AtCores + tc_arith_pkg::DotLatency;
  localparam int AtWrite = AtResult - (2 - Cores);  // a lone core asks for the port a cycle ahead

  step_t step;
  step_t [AtResult:1] steps_q;
  logic [AtResult+1:1] valid_q;
  capture_t capture, capture_q;

  tc_sequencer #(
      .Cores(Cores)
  ) u_sequencer (
      .clk_i,
      .rst_ni,
      .ready_o,
      .start_i,
      .mma_i,
      .step_valid_o(stepping_o),
      .step_o(step),
      .read_o,
      .capture_o(capture),
      .last_read_o
  );

  always_ff @(posedge clk_i) begin
    valid_q   <= rst_ni ? {valid_q[AtResult:1], stepping_o} : '0;
    capture_q <= capture;
    steps_q   <= {steps_q[AtResult-1:1], step};
  end

  logic [Cores-1:0][3:0][3:0][15:0] a;
  logic [3:0][3:0][15:0] b;
  logic [Cores-1:0][3:0][3:0][31:0] c, d;
  logic [Cores-1:0] core_valid;
  logic c_fp32, d_fp32;

  if (Cores == 2) begin : gen_pair
    tc_operands u_operands (
        .clk_i,
        .capture_i(capture_q),
        .rdata_i,
        .step_i(steps_q[AtBuffers]),
        .a_o(a),
        .b_o(b)
    );
  end else begin : gen_lone
    tc_lone_operands u_operands (
        .clk_i,
        .capture_i(capture_q),
        .rdata_i,
        .step_i(steps_q[AtBuffers-2]),
        .a_o(a),
        .b_o(b)
    );
  end

  for (genvar i = 0; i < Cores; i++) begin : gen_core
    tc_core #(
        .LateC(1'b1)
    ) u_core (
        .clk_i,
        .rst_ni,
        .valid_i(valid_q[AtCores]),
        .a_i(a[i]),
        .b_i(b),
        .c_i(c[i]),
        .c_fp32_i(c_fp32),
        .d_fp32_i(d_fp32),
        .valid_o(core_valid[i]),
        .d_o(d[i])
    );
  end

  tc_accumulator #(
      .Cores(Cores)
  ) u_accumulator (
      .clk_i,
      .rst_ni,
      .step_i(steps_q[AtC]),
      .rdata_i,
      .d_i(d),
      .c_o(c),
      .c_fp32_o(c_fp32),
      .d_fp32_o(d_fp32)
  );

  tc_results #(
      .Cores(Cores)
  ) u_results (
      .clk_i,
      .rst_ni,
      .write_valid_i(valid_q[AtWrite]),
      .write_step_i(steps_q[AtWrite]),
      .writes_next_o,
      .write_o,
      .valid_i(valid_q[AtResult]),
      .step_i(steps_q[AtResult]),
      .d_i(d),
      .wdata_o
  );

  // A result that is narrowed to FP16 on its way out is not the one in the cores.
  assign chain_o = stepping_o && (step.d_fp32 || !step.c_fp32);
  assign chain_addr_o = step.d;
  assign chain_fp32_o = step.d_fp32;

  // An instruction that waits for this one reaches the register file three cycles after `done_o`.
  assign done_o = &{valid_q[AtResult-1], steps_q[AtResult-1].k, steps_q[AtResult-1].element} &&
      (Cores == 2 || steps_q[AtResult-1].upper);
  assign done_warp_o = steps_q[AtResult].d.warp;

  // An mma has more steps than the pipeline has stages, so one of its ends always sees it.
  assign idle_o = !stepping_o && !valid_q[AtResult+1];

  // The cores lie far from the control, which therefore counts the cycles itself.
  `TC_ASSERT(cores_keep_time, core_valid == {Cores{valid_q[AtResult]}})
  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(pair_fp16_fp16, done_o && !steps_q[AtResult].c_fp32 && !steps_q[AtResult].d_fp32)
  `TC_COVER(pair_fp16_fp32, done_o && !steps_q[AtResult].c_fp32 && steps_q[AtResult].d_fp32)
  `TC_COVER(pair_fp32_fp16, done_o && steps_q[AtResult].c_fp32 && !steps_q[AtResult].d_fp32)
  `TC_COVER(pair_fp32_fp32, done_o && steps_q[AtResult].c_fp32 && steps_q[AtResult].d_fp32)
  `TC_COVER(shape_changes_back_to_back, start_i && stepping_o && mma_i.oblong != step.oblong)

endmodule
