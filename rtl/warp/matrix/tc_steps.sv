// Carries each step down the stages of tc_timetable_pkg, beside its data, and tells every block of
// the datapath what to do as the step passes it. The datapath itself counts nothing.

module tc_steps
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic clk_i,
    input logic rst_ni,

    input capture_t capture_i,  // in the cycle of a read
    input step_t    step_i,     // in its slot

    output control_t   control_o,
    output reg_write_t write_o,
    output logic       writes_next_o,
    output logic       done_o,         // an mma's D may be given to the next instruction
    output logic       drained_o       // every mma that is done has written all of it
);

  localparam stages_t At = stages(Cores);
  localparam int Relay = relay(Cores);
  // From `done_o` to the earliest read: a claim ends, the scoreboard answers, a unit starts.
  localparam int WakeUp = 3;

  step_t [At.written:1] steps_q;
  logic [At.written:1] valid_q;
  capture_t capture;

  always_ff @(posedge clk_i) begin
    steps_q <= {steps_q[At.written-1:1], step_i};
    valid_q <= rst_ni ? {valid_q[At.written-1:1], step_i.valid} : '0;
  end

  tc_delay #(
      .Width ($bits(capture_t)),
      .Cycles(At.capture)
  ) u_capture (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (capture_i),
      .data_o  (capture)
  );

  step_t fetch, pick, dots, c, early_c, early_result, result;

  assign fetch = steps_q[At.fetch];
  assign pick = steps_q[At.pick];
  assign dots = steps_q[At.dots];
  assign c = steps_q[At.c];
  assign early_c = steps_q[At.c-Relay];
  assign early_result = steps_q[At.result-Relay];
  assign result = steps_q[At.result];

  // Elements 2q and 2q + 1 lie in block q of the result. That is 4 blocks of A against one of B for
  // 32x8, and 2 against 2 for 16x16. Each half of k is another register of both.
  logic tall;
  assign tall = fetch.kind == Mma32x8;

  assign control_o.slice.operands = '{
          capture_a: capture.operand == OperandA && !capture.mma884,
          capture_b: capture.operand == OperandB && !capture.mma884,
          capture_offset: capture.offset,
          capture_upper: capture.upper,
          fetch: valid_q[At.fetch],
          fetch_a: {fetch.element[2] && tall, fetch.k[1], fetch.element[1]},
          fetch_b: {fetch.element[2] && !tall, fetch.k[1]},
          fetch_upper: fetch.upper,
          pick_k: pick.k[0],
          pick_odd: pick.element[0]
      };
  assign control_o.columns_whole = pick.upper;

  assign control_o.slice.dots_valid = valid_q[At.dots];
  assign control_o.slice.dots_884 = is_884(dots.kind);
  assign control_o.slice.c_884 = is_884(c.kind);
  assign control_o.quad = '{capture: capture, dots: dots, c: c};

  // Only FP16 to FP16 rounds between steps; the other pairs of types carry FP32.
  assign control_o.slice.lane = '{
          c_fresh: early_c.first && !early_c.chained,
          c_odd: !early_c.c_fp32 && early_c.element[0],
          c_fp32: early_c.c_fp32 || (early_c.d_fp32 && !early_c.first),
          c_sum_fp32: early_c.c_fp32 || early_c.d_fp32,
          result_fp32: early_result.d_fp32,
          result_narrows: early_result.c_fp32 && !early_result.d_fp32
      };

  assign write_o = '{
          valid: valid_q[At.result] && result.writes,
          source: FromMma,
          halves: served(Cores, result.upper),
          addr: result.d
      };
  assign writes_next_o = valid_q[At.result-1] && steps_q[At.result-1].writes;

  localparam int Done = At.written + 1 - WakeUp;

  assign done_o = valid_q[Done] && steps_q[Done].ends;
  // An mma has more steps than there are stages after `Done`, so the last stage sees one.
  assign drained_o = !valid_q[At.written];

  logic unused;  // each stage needs only some of a step
  assign unused = ^{fetch, pick, early_c, early_result, result, steps_q[At.written]};

endmodule
