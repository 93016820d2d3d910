// Holds the factors of one half of k, and hands two cores their slice a cycle after `step_i`.
//
// A step computes one accumulator element in every lane: all 8 lines of a wide block against the
// 4 even, or the 4 odd, lines of a narrow one.

module tc_operands
  import tc_pkg::*;
  import tc_warp_pkg::*;
(
    input logic clk_i,

    /* verilator lint_off UNUSEDSIGNAL */  // some fields are for a lone core, or for later stages
    input  capture_t                  capture_i,
    input  reg_t                      rdata_i,
    input  step_t                     step_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output logic     [7:0][3:0][15:0] a_o,
    output logic     [3:0][3:0][15:0] b_o
);

  // A buffer for each line of the blocks, as two groups of four k.
  logic [1:0][63:0] wide[BlockRows], narrow[BlockRows];

  for (genvar r = 0; r < BlockRows; r++) begin : gen_line
    row_t wide_q[4], narrow_q[2];

    always_ff @(posedge clk_i) begin
      if (capture_i.wide) wide_q[capture_i.entry] <= rdata_i[4*r+:4];
      if (capture_i.narrow) narrow_q[capture_i.entry[0]] <= rdata_i[4*r+:4];
    end

    assign wide[r]   = wide_q[wide_entry(step_i)];
    assign narrow[r] = narrow_q[narrow_entry(step_i)];
  end

  always_ff @(posedge clk_i) begin
    for (int r = 0; r < BlockRows; r++) a_o[r] <= wide[r][step_i.k[0]];
    for (int j = 0; j < 4; j++) begin
      b_o[j] <= step_i.element[0] ? narrow[2*j+1][step_i.k[0]] : narrow[2*j][step_i.k[0]];
    end
  end

endmodule
