// tc_dot equals tc_dot_spec. The unit starts in any state, takes the operation under test in cycle
// 0, and any inputs at all after that. So cycle 0 stands for every cycle of every run.
//
// The claim is `d_agrees`. The assertions are the steps to it, one for each part of the pipeline,
// and each is a premise only of later ones.
module tc_dot_proof #(
    parameter bit LateC = 1'b0,
    parameter bit Cut   = 1'b1   // the prover has made each multiplier's output a free input
) (
    input logic              clk_i,
    input logic              valid_i,
    input logic [ 3:0][15:0] a_i,
    input logic [ 3:0][15:0] b_i,
    input logic [31:0]       c_i,
    input logic              c_fp32_i,
    input logic              d_fp32_i
);

  // One-hot: the cycle.
  logic [10:0] cycle_q = 11'd1;
  always_ff @(posedge clk_i) cycle_q <= cycle_q << 1;

  logic valid;
  logic [31:0] d, expected;

  tc_dot #(
      .LateC(LateC)
  ) u_dot (
      .clk_i,
      .rst_ni (1'b1),
      .valid_i(valid_i || cycle_q[0]),
      .a_i,
      .b_i,
      .c_i,
      .c_fp32_i,
      .d_fp32_i,
      .valid_o(valid),
      .d_o    (d)
  );

  // The operation under test, and what the unit made of it on the way.
  logic [3:0][15:0] a_q, b_q;
  logic [31:0] c_q;
  logic c_fp32_q, d_fp32_q;
  logic [3:0][21:0] product_q;
  logic [28:0] terms_q[5], sum_q;
  tc_arith_pkg::tag_t tag_q;

  always_ff @(posedge clk_i) begin
    if (cycle_q[0]) {a_q, b_q} <= {a_i, b_i};
    if (cycle_q[LateC?2 : 0]) {c_q, c_fp32_q, d_fp32_q} <= {c_i, c_fp32_i, d_fp32_i};
    if (cycle_q[5]) terms_q <= u_dot.s5_terms;
    if (cycle_q[6]) {sum_q, tag_q} <= {u_dot.s6_sum, u_dot.s6_tag};
  end

  logic [3:0][10:0] a_significand, b_significand;

  tc_dot_spec u_spec (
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

  logic [3:0] zeros_agree, exact;
  logic [4:0] term_agrees;

  for (genvar k = 0; k < 4; k++) begin : gen_product
    always_ff @(posedge clk_i) begin
      if (cycle_q[2]) product_q[k] <= u_dot.gen_product[k].u_multiply.s2_q.significand;
    end
    assign zeros_agree[k] = (product_q[k] == 0) == (a_significand[k] == 0 || b_significand[k] == 0);
    assign exact[k] = Cut || product_q[k] == 22'(a_significand[k]) * 22'(b_significand[k]);
  end

  // tc_dot_add_proof shows that this adder, given terms that agree, gives a sum that agrees.
  logic [28:0] proved_sum;

  tc_dot_add u_proved_adder (
      .clk_i,
      .valid_i(cycle_q[5]),
      .terms_i(u_dot.s5_terms),
      .tag_i  ('0),
      .sum_o  (proved_sum),
      .tag_o  ()
  );

  for (genvar k = 0; k < 5; k++) begin : gen_term
    assign term_agrees[k] = terms_q[k] == tc_dot_relation_pkg::term(
        u_spec.negative, u_spec.aligned, k
    );
  end

  // With no product and the very smallest c, the unit's working differs from the specification's.
  logic ordinary, tag_agrees, sum_agrees, d_agrees;
  assign ordinary = u_spec.exponent != -126;
  assign tag_agrees = int'(tag_q.exponent) == int'(u_spec.exponent) + 127 &&
      tag_q.negative == u_spec.negative[4];
  assign sum_agrees = tc_dot_relation_pkg::sum(u_spec.negative, sum_q) == u_spec.sum;
  assign d_agrees = valid && d == expected;

  always_comb begin
    if (cycle_q[10] && !Cut) multipliers : assert (&exact && &zeros_agree);
    if (cycle_q[10] && !Cut) reaches_largest_product : cover (product_q[0] == 2047 * 2047);

    // This is all that the other steps need to know about multiplication.
    if (cycle_q[10] && &zeros_agree) begin
      if (!ordinary) smallest_c : assert (d_agrees);
      if (ordinary) exponent : assert (tag_agrees);
      if (ordinary && tag_agrees) alignment : assert (&term_agrees);
      adder : assert (sum_q == proved_sum);
      if (ordinary && tag_agrees && sum_agrees) rounding : assert (d_agrees);

      reaches_smallest_c : cover (!ordinary && d != 0);
      reaches_fp32 : cover (ordinary && tag_agrees && sum_agrees && d == 32'hc049_0fdb);
      reaches_fp16 : cover (ordinary && tag_agrees && sum_agrees && !d_fp32_q && d == 32'h8001);
    end
  end

endmodule
