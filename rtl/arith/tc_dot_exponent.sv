// Stages 2 to 5 of the dot unit, for what all terms share: the common exponent and the infinities.
// Each port's name gives the stage whose registers it follows.
module tc_dot_exponent
  import tc_arith_pkg::*;
#(
    parameter int Products = 4,
    parameter int Floor = -19,
    parameter bit Wide = 1'b0,
    localparam int Width = product_exponent_width(Wide),
    localparam int DistanceWidth = distance_width(Wide)
) (
    input  logic                          clk_i,
    input  logic      [              4:1] stage_valid_i,
    input  infinite_t                     s1_infinites_i     [Products],
    input  logic      [        Width-1:0] s1_exponents_i     [Products],
    input  logic                          s2_d_fp32_i,
    input  logic                          s3_c_negative_i,
    input  infinite_t                     s3_c_infinite_i,
    input  exponent_t                     s3_c_exponent_i,
    output logic      [DistanceWidth-1:0] s3_common_o,
    output logic      [DistanceWidth-1:0] s3_product_common_o,            // with a product's bias
    output tag_t                          s5_tag_o
);

  typedef logic [Width-1:0] product_exponent_t;

  localparam logic [4:0] Rebias = 5'((Bias - product_bias(Wide)) / 32);
  // A wide format's result is FP32, whose floor lies as far below its lowest exponent as FP16's.
  localparam int Lowest = Wide ? Floor - Fp16MinExponent + Fp32MinExponent : Floor;

  // Stage 2, beside the multipliers: a binary tree, in which node n joins nodes 2n and 2n + 1.

  for (genvar n = 2 * Products - 1; n > 0; n--) begin : gen_tree
    infinite_t infinite;
    product_exponent_t largest;
    if (n >= Products) begin : gen_leaf
      assign {infinite, largest} = {s1_infinites_i[n-Products], s1_exponents_i[n-Products]};
    end else begin : gen_join
      product_exponent_t left, right;
      assign left = gen_tree[2*n].largest;
      assign right = gen_tree[2*n+1].largest;
      assign infinite = gen_tree[2*n].infinite | gen_tree[2*n+1].infinite;
      assign largest = left < right ? right : left;
    end
  end

  typedef struct packed {
    infinite_t infinite;
    product_exponent_t   exponent;
  } scale_t;

  scale_t s2_q;

  always_ff @(posedge clk_i)
    if (stage_valid_i[1])
      s2_q <= {gen_tree[1].infinite, gen_tree[1].largest};

  // Stage 3: the lowest that the common exponent can be, whatever c is.

  typedef struct packed {
    logic                d_fp32;
    infinite_t infinite;
    exponent_t           lowest;
  } bound_t;

  function automatic exponent_t lowest(product_exponent_t largest, logic d_fp32);
    logic [4:0] high;
    exponent_t exponent;
    high = largest[5] ? Rebias + 5'd1 : Rebias;
    if (Wide) high = 5'(largest >> 5) + Rebias;
    exponent = largest == '0 ? '0 : {high, largest[4:0]};
    if ((Wide || !d_fp32) && largest < Width'(Lowest + product_bias(Wide))) begin
      exponent = 10'(Lowest + Bias);
    end
    return exponent;
  endfunction

  bound_t s3_q;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[2]) s3_q <= {s2_d_fp32_i, s2_q.infinite, lowest(s2_q.exponent, s2_d_fp32_i)};
  end

  // Stage 4: c has its say. The change of bias wraps only if every product is zero.

  exponent_t common;

  assign common = s3_q.lowest < s3_c_exponent_i ? s3_c_exponent_i : s3_q.lowest;
  assign s3_common_o = DistanceWidth'(common);
  assign s3_product_common_o = DistanceWidth'({common[9:5] - Rebias, common[4:0]});

  tag_t s4_q;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[4]) s5_tag_o <= s4_q;
    if (stage_valid_i[3]) begin
      s4_q <= {s3_q.d_fp32, s3_c_negative_i, s3_q.infinite | s3_c_infinite_i, common};
    end
  end

endmodule
