// One dot unit between registers, so that every path through it is timed. It adds no logic.
// Factors of more than 64 bits are shifted in, since the FPGA has too few pins for them.
module tc_dot_harness #(
    parameter int Products = 4,
    parameter int FracBits = 23,
    parameter int Floor = -19,
    parameter logic [31:0] FormatA = "fp16",
    parameter logic [31:0] FormatB = FormatA,
    parameter int ShiftMultipliers = 0
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        valid_i,
    input  logic [63:0] a_i,
    input  logic [63:0] b_i,
    input  logic [31:0] c_i,
    input  logic        c_fp32_i,
    input  logic        d_fp32_i,
    output logic        valid_o,
    output logic [31:0] d_o
);

  localparam int Width = Products * tc_arith_pkg::word_width(FormatA);

  logic rst_nq, valid_q, c_fp32_q, d_fp32_q, valid;
  logic [Width-1:0] a_q, b_q;
  logic [31:0] c_q, d;

  always_ff @(posedge clk_i) begin
    {rst_nq, valid_q, c_fp32_q, d_fp32_q} <= {rst_ni, valid_i, c_fp32_i, d_fp32_i};
    {a_q, b_q, c_q} <= {Width'({a_q, a_i}), Width'({b_q, b_i}), c_i};
    {valid_o, d_o} <= {valid, d};
  end

  tc_dot #(
      .Products(Products),
      .FracBits(FracBits),
      .Floor(Floor),
      .FormatA(FormatA),
      .FormatB(FormatB),
      .ShiftMultipliers(ShiftMultipliers)
  ) u_dot (
      .clk_i,
      .rst_ni  (rst_nq),
      .valid_i (valid_q),
      .a_i     (a_q),
      .b_i     (b_q),
      .c_i     (c_q),
      .c_fp32_i(c_fp32_q),
      .d_fp32_i(d_fp32_q),
      .valid_o (valid),
      .d_o     (d)
  );

endmodule
