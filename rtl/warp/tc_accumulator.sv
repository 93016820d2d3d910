// The accumulators' way into the cores and round them. Between steps they live in the dot units'
// pipeline, which is exactly one round of the 8 elements long.

module tc_accumulator
  import tc_warp_pkg::*;
#(
    parameter  int Cores = 2,
    localparam int Dots  = 16 * Cores
) (
    input logic clk_i,

    // C comes from the register file, and goes to the cores in the next cycle.
    /* verilator lint_off UNUSEDSIGNAL */  // only a lone core resets; a step carries more
    input  logic                   rst_ni,
    input  step_t                  step_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic  [Dots-1:0][31:0] rdata_i,
    input  logic  [Dots-1:0][31:0] d_i,
    output logic  [Dots-1:0][31:0] c_o,
    output logic                   c_fp32_o,
    output logic                   d_fp32_o
);

  logic takes_fresh, takes_odd;

  assign takes_fresh = step_i.k == '0 && !step_i.chained;
  assign takes_odd   = !step_i.c_fp32 && step_i.element[0];

  function automatic logic [31:0] select(logic [31:0] word, logic odd_element);
    return {word[31:16], odd_element ? word[31:16] : word[15:0]};
  endfunction

  // Only FP16 to FP16 rounds between steps; the other pairs carry FP32.
  always_ff @(posedge clk_i) begin
    c_fp32_o <= step_i.c_fp32 || (step_i.d_fp32 && step_i.k != '0);
    d_fp32_o <= step_i.c_fp32 || step_i.d_fp32;
  end

  if (Cores == 2) begin : gen_direct
    logic [Dots-1:0][31:0] fresh_q;
    logic fresh_taken_q;

    always_ff @(posedge clk_i) begin
      fresh_taken_q <= takes_fresh;
      if (takes_fresh) for (int i = 0; i < Dots; i++) fresh_q[i] <= select(rdata_i[i], takes_odd);
    end

    assign c_o = fresh_taken_q ? fresh_q : d_i;
  end else begin : gen_delayed
    // A lone core's round takes 16 cycles, so its results wait here for 8 of them.
    logic [2:0] head_q, tail_q;

    always_ff @(posedge clk_i) begin
      tail_q <= rst_ni ? tail_q + 1'b1 : '0;
      head_q <= tail_q + 3'd3;
    end

    for (genvar i = 0; i < Dots; i++) begin : gen_lane
      (* no_rw_check *) logic [31:0] ring_q[8];
      logic [31:0] returning_q;

      always_ff @(posedge clk_i) begin
        ring_q[tail_q] <= d_i[i];
        returning_q <= ring_q[head_q];
        c_o[i] <= takes_fresh ? select(rdata_i[i], takes_odd) : returning_q;
      end
    end
  end

endmodule
