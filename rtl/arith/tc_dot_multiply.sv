// Stages 1 and 2 of the dot unit: the exact products, and beside the multipliers, the largest
// exponent among them. Outputs follow inputs by 2 cycles.
module tc_dot_multiply
  import tc_arith_pkg::*;
#(
    parameter int Products = 4
) (
    input  logic                          clk_i,
    input  logic     [Products-1:0][15:0] a_i,
    input  logic     [Products-1:0][15:0] b_i,
    output product_t                      products_o[Products],
    output survey_t                       survey_o
);

  // Stage 1: take the factors apart.

  typedef struct packed {
    infinite_t infinite;
    logic                negative;
    product_exponent_t   exponent;
    logic [10:0]         a;
    logic [10:0]         b;
  } factors_t;

  function automatic factors_t decode(fp16_t a, fp16_t b);
    logic a_special, b_special, zero, nan, negative;
    product_exponent_t exponent;
    a_special = &a.exponent;
    b_special = &b.exponent;
    zero = ({a.exponent, a.fraction} == '0) | ({b.exponent, b.fraction} == '0);
    nan = zero | (a_special & (a.fraction != '0)) | (b_special & (b.fraction != '0));
    negative = a.negative ^ b.negative;
    // Two biases of 15 and a carry make ProductBias.
    exponent = 6
        '(({1'b0, fp16_exponent(a.exponent), 1'b1} + {1'b0, fp16_exponent(b.exponent), 1'b1}) >> 1);
    return
    '{
        infinite : infinite_term(a_special | b_special, nan, negative),
        negative: negative,
        exponent: zero ? '0 : exponent,
        a: {a.exponent != '0, a.fraction},
        b: {b.exponent != '0, b.fraction}
    }
    ;
  endfunction

  factors_t s1_q[Products];

  for (genvar k = 0; k < Products; k++) begin : gen_decode
    always_ff @(posedge clk_i) s1_q[k] <= decode(a_i[k], b_i[k]);
  end

  // Stage 2: multiply, and survey the products.

  for (genvar k = 0; k < Products; k++) begin : gen_multiply
    always_ff @(posedge clk_i) begin
      products_o[k] <= '{
          negative: s1_q[k].negative,
          exponent: s1_q[k].exponent,
          significand: 22'(s1_q[k].a) * 22'(s1_q[k].b)
      };
    end
  end

  // A binary tree: node n joins nodes 2n and 2n + 1, and the products are its leaves.
  for (genvar n = 2 * Products - 1; n > 0; n--) begin : gen_tree
    infinite_t infinite;
    product_exponent_t largest;
    if (n >= Products) begin : gen_leaf
      assign infinite = s1_q[n-Products].infinite;
      assign largest  = s1_q[n-Products].exponent;
    end else begin : gen_join
      product_exponent_t left, right;
      assign left = gen_tree[2*n].largest;
      assign right = gen_tree[2*n+1].largest;
      assign infinite = gen_tree[2*n].infinite | gen_tree[2*n+1].infinite;
      assign largest = left > right ? left : right;
    end
  end

  always_ff @(posedge clk_i) begin
    survey_o <= '{infinite : gen_tree[1].infinite, largest: gen_tree[1].largest};
  end

endmodule
