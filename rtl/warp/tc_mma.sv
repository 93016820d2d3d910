// The matrix unit: a sequencer, operand buffers, the tensor cores and their accumulators. Its
// latency is fixed, and nothing can stall it. It takes an mma every 64 / Cores cycles.

`include "tc_assert.svh"

module tc_mma
  import tc_pkg::*;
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

    output reg_read_t  read_o,
    input  reg_t       rdata_i,
    output logic       last_read_o,
    output reg_write_t write_o,
    output reg_t       wdata_o,
    output logic       done_o,       // the last write is two cycles away
    output warp_t      done_warp_o,

    output logic stepping_o,
    output logic idle_o
);

  // Cycles from the sequencer to each user of a step.
  localparam int AtBuffers = 4;
  localparam int AtCores = AtBuffers + 1;
  localparam int AtC = AtCores + tc_arith_pkg::DotLead - 1;
  localparam int AtResult = AtCores + tc_arith_pkg::DotLatency;

  step_t step, steps_q[1:AtResult], result_step;
  logic [AtCores:1] valid_q;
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
    valid_q <= rst_ni ? {valid_q[AtCores-1:1], stepping_o} : '0;
    capture_q <= capture;
    steps_q[1] <= step;
    for (int i = 2; i <= AtResult; i++) steps_q[i] <= steps_q[i-1];
  end

  logic [Cores-1:0][3:0][3:0][15:0] a;
  logic [3:0][3:0][15:0] b;
  logic [Cores-1:0][3:0][3:0][31:0] c, d;
  logic [Cores-1:0] result_valid;
  logic c_fp32, d_fp32;

  tc_operands #(
      .Cores(Cores)
  ) u_operands (
      .clk_i,
      .capture_i(capture_q),
      .rdata_i,
      .step_i(steps_q[AtBuffers]),
      .a_o(a),
      .b_o(b)
  );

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
        .valid_o(result_valid[i]),
        .d_o(d[i])
    );
  end

  assign result_step = steps_q[AtResult];

  tc_accumulator #(
      .Cores(Cores)
  ) u_accumulator (
      .clk_i,
      .rst_ni,
      .read_step_i(steps_q[AtC]),
      .rdata_i,
      .c_o(c),
      .c_fp32_o(c_fp32),
      .d_fp32_o(d_fp32),
      .result_valid_i(&result_valid),
      .result_step_i(result_step),
      .d_i(d),
      .write_o,
      .wdata_o
  );

  // A result that is narrowed to FP16 on its way out is not the one in the cores.
  assign chain_o = stepping_o && (step.d_fp32 || !step.c_fp32);
  assign chain_addr_o = step.d;
  assign chain_fp32_o = step.d_fp32;

  // An instruction that waits for this one reaches the register file three cycles after `done_o`.
  assign done_o = &{result_valid, steps_q[AtResult-1].k, steps_q[AtResult-1].element} &&
      (Cores == 2 || steps_q[AtResult-1].upper);
  assign done_warp_o = result_step.d.warp;

  // An mma has more steps than the pipeline has stages, so one of these always sees it.
  assign idle_o = !stepping_o && !valid_q[AtCores] && result_valid == '0 && write_o.halves == '0;

  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(pair_fp16_fp16, done_o && !result_step.c_fp32 && !result_step.d_fp32)
  `TC_COVER(pair_fp16_fp32, done_o && !result_step.c_fp32 && result_step.d_fp32)
  `TC_COVER(pair_fp32_fp16, done_o && result_step.c_fp32 && !result_step.d_fp32)
  `TC_COVER(pair_fp32_fp32, done_o && result_step.c_fp32 && result_step.d_fp32)
  `TC_COVER(shape_changes_back_to_back, start_i && stepping_o && mma_i.oblong != step.oblong)

endmodule
