// Stages 3 to 5 of the dot unit: c joins the products, and every term moves right to the largest
// exponent, losing the bits that fall off. Outputs follow inputs by 3 cycles.
//
// Signs become relative to c's, so c is never negated. A product of the other sign leaves
// inverted, under a sign bit that the adder also uses as the carry that completes the negation.
module tc_dot_align
  import tc_arith_pkg::*;
#(
    parameter  int Products  = 4,
    parameter  int FracBits  = 23,
    parameter  int Floor     = -19,
    localparam int TermWidth = term_width(FracBits)
) (
    input  logic                   clk_i,
    input  product_t               products_i[  Products],
    input  survey_t                survey_i,
    input  logic     [       31:0] c_i,
    input  logic                   c_fp32_i,
    input  logic                   d_fp32_i,
    output logic     [TermWidth:0] terms_o   [Products+1],  // the products, then c
    output tag_t                   tag_o
);

  // Stage 3: take c apart, and raise the products' largest exponent to the floor.

  typedef struct packed {
    tag_t        tag;
    exponent_t   c_exponent;
    logic [23:0] c_significand;
  } joined_t;

  function automatic exponent_t widen(product_exponent_t exponent);
    return {exponent[5], {2{~exponent[5]}}, exponent[4:0]};
  endfunction

  function automatic exponent_t lowest_common(product_exponent_t largest, logic d_fp32);
    if (!d_fp32 && largest < 6'(Floor + ProductBias)) return 8'(Floor + Bias);
    return largest == '0 ? '0 : widen(largest);
  endfunction

  function automatic joined_t join_c(survey_t survey, fp32_t c32, logic c_fp32, logic d_fp32);
    fp16_t c16;
    logic [4:0] exponent16;
    logic negative, special, leading;
    logic [22:0] fraction;
    exponent_t exponent;
    c16 = c32[15:0];
    exponent16 = fp16_exponent(c16.exponent);
    if (c_fp32) begin
      // A subnormal FP32 is far below any product: it is either shifted away or returned as it
      // came. Reading it as a normal number with exponent field 0 does both.
      negative = c32.negative;
      special  = &c32.exponent;
      exponent = c32.exponent;
      leading  = {c32.exponent, c32.fraction} != '0;
      fraction = c32.fraction;
    end else begin
      negative = c16.negative;
      special  = &c16.exponent;
      exponent = {exponent16[4], {3{~exponent16[4]}}, exponent16[3:0]};
      exponent = {c16.exponent, c16.fraction} == '0 ? '0 : exponent;
      leading  = c16.exponent != '0;
      fraction = {c16.fraction, 13'b0};
    end
    return
    '{
        tag: '{
            d_fp32: d_fp32,
            negative: negative,
            infinite : survey.infinite | infinite_term(special, fraction != '0, negative),
            exponent: lowest_common(survey.largest, d_fp32)
        },
        c_exponent: exponent,
        c_significand: {leading, fraction}
    }
    ;
  endfunction

  joined_t  s3_q;
  product_t s3_products_q[Products];

  always_ff @(posedge clk_i) s3_q <= join_c(survey_i, c_i, c_fp32_i, d_fp32_i);

  for (genvar k = 0; k < Products; k++) begin : gen_wait
    always_ff @(posedge clk_i) s3_products_q[k] <= products_i[k];
  end

  // Stage 4: the common exponent, and each term's distance from it.

  typedef struct packed {
    logic                 subtract;
    logic [4:0]           distance;
    logic [TermWidth-1:0] significand;
  } term_t;

  // Any distance from 28 on leaves nothing of a term, so the low bits need not saturate.
  function automatic logic [4:0] saturate(exponent_t distance);
    return distance[4:0] | {{3{distance[7:5] != '0}}, 2'b0};
  endfunction

  exponent_t common;
  tag_t s4_tag_q;
  term_t s4_q[Products+1];

  assign common = s3_q.c_exponent > s3_q.tag.exponent ? s3_q.c_exponent : s3_q.tag.exponent;

  for (genvar k = 0; k < Products; k++) begin : gen_distance
    always_ff @(posedge clk_i) begin
      s4_q[k] <= '{
          subtract: s3_products_q[k].negative ^ s3_q.tag.negative,
          distance: saturate(common - widen(s3_products_q[k].exponent)),
          significand: TermWidth'(s3_products_q[k].significand) << (FracBits - 20)
      };
    end
  end

  always_ff @(posedge clk_i) begin
    s4_q[Products] <= '{
        subtract: 1'b0,
        distance: saturate(common - s3_q.c_exponent),
        significand: TermWidth'(s3_q.c_significand) << (FracBits - 23)
    };
    s4_tag_q <= s3_q.tag;
    s4_tag_q.exponent <= common;
  end

  // Stage 5: shift.

  for (genvar k = 0; k <= Products; k++) begin : gen_shift
    logic [TermWidth-1:0] kept;
    assign kept = s4_q[k].significand >> s4_q[k].distance;
    always_ff @(posedge clk_i) terms_o[k] <= {1'b0, kept} ^ {(TermWidth + 1) {s4_q[k].subtract}};

    // The bits that fall off, for waveforms only.
    logic [TermWidth-1:0] unused_lost;
    assign unused_lost = s4_q[k].significand & ~({TermWidth{1'b1}} << s4_q[k].distance);
  end

  always_ff @(posedge clk_i) tag_o <= s4_tag_q;

endmodule
