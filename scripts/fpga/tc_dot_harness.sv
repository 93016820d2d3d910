// One dot unit between registers, so that every path through it is timed. It adds no logic.
module tc_dot_harness (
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

  logic rst_nq, valid_q, c_fp32_q, d_fp32_q, valid;
  logic [63:0] a_q, b_q;
  logic [31:0] c_q, d;

  always_ff @(posedge clk_i) begin
    {rst_nq, valid_q, c_fp32_q, d_fp32_q} <= {rst_ni, valid_i, c_fp32_i, d_fp32_i};
    {a_q, b_q, c_q} <= {a_i, b_i, c_i};
    {valid_o, d_o} <= {valid, d};
  end

  tc_dot u_dot (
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
