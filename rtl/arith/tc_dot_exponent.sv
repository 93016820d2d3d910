// Stages 2 to 5 of the dot unit, for what all terms share: the common exponent and the infinities.
// Each port's name gives the stage whose registers it follows.
module tc_dot_exponent
  import tc_arith_pkg::*;
#(
    parameter int Products = 4,
    parameter int Floor    = -19
) (
    input  logic            clk_i,
    input  logic      [4:1] stage_valid_i,
    input  scale_t          s1_scales_i        [Products],
    input  logic            s2_d_fp32_i,
    input  logic            s3_c_negative_i,
    input  infinite_t       s3_c_infinite_i,
    input  exponent_t       s3_c_exponent_i,
    output exponent_t       s3_common_o,
    output exponent_t       s3_product_common_o,            // the same, with ProductBias
    output tag_t            s5_tag_o
);

  localparam logic [2:0] Rebias = 3'((Bias - ProductBias) / 32);

  // Stage 2, beside the multipliers: a binary tree, in which node n joins nodes 2n and 2n + 1.

  for (genvar n = 2 * Products - 1; n > 0; n--) begin : gen_tree
    infinite_t infinite;
    product_exponent_t largest;
    if (n >= Products) begin : gen_leaf
      assign {infinite, largest} = s1_scales_i[n-Products];
    end else begin : gen_join
      product_exponent_t left, right;
      assign left = gen_tree[2*n].largest;
      assign right = gen_tree[2*n+1].largest;
      assign infinite = gen_tree[2*n].infinite | gen_tree[2*n+1].infinite;
      assign largest = left < right ? right : left;
    end
  end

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
    if (!d_fp32 && largest < 6'(Floor + ProductBias)) return 8'(Floor + Bias);
    return largest == '0 ? '0 : {3'(largest[5]) + Rebias, largest[4:0]};
  endfunction

  bound_t s3_q;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[2]) s3_q <= {s2_d_fp32_i, s2_q.infinite, lowest(s2_q.exponent, s2_d_fp32_i)};
  end

  // Stage 4: c has its say. The change of bias wraps only if every product is zero.

  assign s3_common_o = s3_q.lowest < s3_c_exponent_i ? s3_c_exponent_i : s3_q.lowest;
  assign s3_product_common_o = {s3_common_o[7:5] - Rebias, s3_common_o[4:0]};

  tag_t s4_q;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[4]) s5_tag_o <= s4_q;
    if (stage_valid_i[3]) begin
      s4_q <= {s3_q.d_fp32, s3_c_negative_i, s3_q.infinite | s3_c_infinite_i, s3_common_o};
    end
  end

endmodule
