// tc_dot equals tc_dot_spec. The unit starts in any state, takes the operation under test in cycle
// 0, and any inputs at all after that. So cycle 0 stands for every cycle of every run.
//
// The claim is `d_agrees`. The assertions are the steps to it, one for each part of the pipeline,
// and each is a premise only of later ones.
module tc_dot_proof #(
    parameter int Products = 4,
    parameter int FracBits = 23,
    parameter int Floor = -19,
    parameter bit LateC = 1'b0,
    parameter logic [31:0] FormatA = "fp16",
    parameter logic [31:0] FormatB = FormatA,
    parameter int ShiftMultipliers = 0,
    localparam int SumWidth = tc_arith_pkg::sum_width(FormatA, Products, FracBits)
) (
    input logic clk_i,
    input logic valid_i,
    input logic [Products-1:0][31:0] a_i,
    input logic [Products-1:0][31:0] b_i,
    input logic [31:0] c_i,
    input logic c_fp32_i,
    input logic d_fp32_i,
    // Anything at all, for the adder's proof.
    input logic [Products:0] negative_i,
    input logic [Products:0][FracBits+1:0] magnitude_i,
    input logic [1:0][SumWidth:0] any_nodes_i
);

  localparam int Word = tc_arith_pkg::word_width(FormatA);
  localparam int BitsA = tc_spec_pkg::significand_bits(FormatA);
  localparam int BitsB = tc_spec_pkg::significand_bits(FormatB);

  typedef logic [BitsA+BitsB-1:0] product_t;

  // One-hot: the cycle.
  logic [10:0] cycle_q = 11'd1;
  always_ff @(posedge clk_i) cycle_q <= cycle_q << 1;

  logic valid;
  logic [Products-1:0][Word-1:0] a, b;
  logic [31:0] d, expected;

  tc_dot #(
      .Products(Products),
      .FracBits(FracBits),
      .Floor(Floor),
      .LateC(LateC),
      .FormatA(FormatA),
      .FormatB(FormatB),
      .ShiftMultipliers(ShiftMultipliers)
  ) u_dot (
      .clk_i,
      .rst_ni (1'b1),
      .valid_i(valid_i || cycle_q[0]),
      .a_i    (a),
      .b_i    (b),
      .c_i,
      .c_fp32_i,
      .d_fp32_i,
      .valid_o(valid),
      .d_o    (d)
  );

  // The operation under test, and what the unit made of it on the way.
  logic [Products-1:0][31:0] a_q, b_q;
  logic [31:0] c_q;
  logic c_fp32_q, d_fp32_q;
  product_t [Products-1:0] product_q;
  logic [SumWidth-1:0] terms_q[Products+1];
  logic signed [SumWidth-1:0] sum_q;
  tc_arith_pkg::tag_t tag_q;

  always_ff @(posedge clk_i) begin
    if (cycle_q[0]) {a_q, b_q} <= {a_i, b_i};
    if (cycle_q[LateC?2 : 0]) {c_q, c_fp32_q, d_fp32_q} <= {c_i, c_fp32_i, d_fp32_i};
    if (cycle_q[5]) terms_q <= u_dot.s5_terms;
    if (cycle_q[6]) {sum_q, tag_q} <= {u_dot.s6_sum, u_dot.s6_tag};
  end

  logic [Products-1:0][BitsA-1:0] a_significand;
  logic [Products-1:0][BitsB-1:0] b_significand;

  tc_dot_spec #(
      .Products(Products),
      .FracBits(FracBits),
      .Floor(Floor),
      .FormatA(FormatA),
      .FormatB(FormatB)
  ) u_spec (
      .a_i            (a_q),
      .b_i            (b_q),
      .c_i            (c_q),
      .c_fp32_i       (c_fp32_q),
      .d_fp32_i       (d_fp32_q),
      .a_significand_o(a_significand),
      .b_significand_o(b_significand),
      .product_i      (product_q),
      .d_o            (expected)
  );

  logic [Products-1:0] zeros_agree, exact;

  for (genvar k = 0; k < Products; k++) begin : gen_product
    assign {a[k], b[k]} = {a_i[k][Word-1:0], b_i[k][Word-1:0]};
    always_ff @(posedge clk_i) begin
      if (cycle_q[2]) product_q[k] <= u_dot.gen_product[k].u_multiply.s2_q.significand;
    end
    assign zeros_agree[k] = (product_q[k] == 0) == (a_significand[k] == 0 || b_significand[k] == 0);
    assign exact[k] = product_q[k] == product_t'(a_significand[k]) * b_significand[k];
  end

  // The unit holds the terms and their sum with signs relative to that of c, which is the last.
  logic c_negative;
  logic [Products:0] aligned;

  assign c_negative = u_spec.negative[Products];

  for (genvar k = 0; k <= Products; k++) begin : gen_term
    logic [SumWidth-1:0] magnitude;
    assign magnitude  = SumWidth'(u_spec.aligned[k]);
    assign aligned[k] = terms_q[k] == (u_spec.negative[k] ^ c_negative ? ~magnitude : magnitude);
  end

  // This shows that u_proved_adder, given terms that agree, gives a sum that agrees.
  tc_dot_add_proof #(
      .Terms(Products + 1),
      .TermWidth(FracBits + 2),
      .SumWidth(SumWidth)
  ) u_addition (
      .clk_i,
      .check_i(cycle_q[0]),
      .negative_i(cycle_q[0] ? negative_i : '0),
      .magnitude_i(cycle_q[0] ? magnitude_i : '0),
      .any_nodes_i
  );

  logic [SumWidth-1:0] proved_sum;

  tc_dot_add #(
      .Terms(Products + 1),
      .Width(SumWidth)
  ) u_proved_adder (
      .clk_i,
      .valid_i(cycle_q[5]),
      .terms_i(u_dot.s5_terms),
      .tag_i  ('0),
      .sum_o  (proved_sum),
      .tag_o  ()
  );

  // With no product and the very smallest c, the working of an FP16 or FP8 unit differs from the
  // specification's.
  logic ordinary, tag_agrees, sum_agrees, sum_fits, d_agrees;
  assign ordinary = u_spec.OnlyFp32 || u_spec.exponent != -126;
  assign tag_agrees = int'(tag_q.exponent) == int'(u_spec.exponent) + 127 &&
      tag_q.negative == c_negative;
  assign sum_agrees = (c_negative ? -sum_q : sum_q) == SumWidth'(u_spec.sum);
  assign sum_fits = 35'(SumWidth'(u_spec.sum)) == u_spec.sum;
  assign d_agrees = valid && d == expected;

  always_comb begin
    if (cycle_q[10]) multipliers : assert (&exact && &zeros_agree);


    // This is all that the other steps need to know about multiplication.
    if (cycle_q[10] && &zeros_agree) begin
      if (!ordinary) smallest_c : assert (d_agrees);
      if (ordinary) exponent : assert (tag_agrees);
      if (ordinary && tag_agrees) alignment : assert (&aligned);
      adder : assert (sum_q == proved_sum);
      range : assert (sum_fits);
      if (ordinary && tag_agrees && sum_agrees && sum_fits) rounding : assert (d_agrees);

      reaches_smallest_c : cover (!ordinary && d != 0);
      reaches_fp32 : cover (ordinary && tag_agrees && sum_agrees && d == 32'hc049_0c00);
      reaches_subnormal : cover (ordinary && tag_agrees && sum_agrees && d == 32'h8001);
    end
  end

endmodule
