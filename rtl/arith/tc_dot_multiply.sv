// Stages 1 to 3 of the dot unit, for one product: take the factors apart, multiply them exactly,
// and wait for c. scale_o follows the inputs by 1 cycle, and product_o by 3.
module tc_dot_multiply
  import tc_arith_pkg::*;
(
    input  logic           clk_i,
    input  logic           valid_i,
    input  logic     [2:1] stage_valid_i,
    input  fp16_t          a_i,
    input  fp16_t          b_i,
    output scale_t         scale_o,
    output product_t       product_o
);

  typedef struct packed {
    infinite_t infinite;
    logic                negative;
    product_exponent_t   exponent;
    logic [10:0]         a;
    logic [10:0]         b;
  } factors_t;

  function automatic factors_t decode(fp16_t a, fp16_t b);
    logic a_normal, b_normal, zero, nan, negative;
    logic [4:0] a_exponent, b_exponent;
    product_exponent_t exponent;
    infinite_t infinite;

    // A subnormal has the same exponent as the lowest normal number.
    a_normal = a.exponent != '0;
    b_normal = b.exponent != '0;
    a_exponent = a.exponent | {4'b0, ~a_normal};
    b_exponent = b.exponent | {4'b0, ~b_normal};
    // Two biases of 15 and a carry make ProductBias.
    exponent = 6'((7'({a_exponent, 1'b1}) + 7'({b_exponent, 1'b1})) >> 1);
    zero = ({a.exponent, a.fraction} == '0) | ({b.exponent, b.fraction} == '0);
    negative = a.negative ^ b.negative;

    infinite = '0;
    if (&a.exponent || &b.exponent) begin
      nan = zero | (&a.exponent & (a.fraction != '0)) | (&b.exponent & (b.fraction != '0));
      infinite = infinite_term(nan, negative);
    end
    return {infinite, negative, zero ? 6'd0 : exponent, a_normal, a.fraction, b_normal, b.fraction};
  endfunction

  factors_t s1_q;
  product_t s2_q;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[2]) product_o <= s2_q;
    if (stage_valid_i[1]) s2_q <= {s1_q.negative, s1_q.exponent, 22'(s1_q.a) * 22'(s1_q.b)};
    if (valid_i) s1_q <= decode(a_i, b_i);
  end

  assign scale_o = '{infinite : s1_q.infinite, exponent: s1_q.exponent};

endmodule
