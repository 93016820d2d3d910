// The dot unit: d = c + a[0]*b[0] + ... with exact FP16 products and one fused addition, bit for
// bit as a Tensor Core does it (docs/numerics.md). The defaults are Volta's.
//
// It takes an operation every cycle and never stalls. d_o and valid_o follow a_i, b_i and valid_i
// by DotLatency cycles. An FP16 c is c_i[15:0]; an FP16 d is d_o[15:0], under zeros.
module tc_dot
  import tc_arith_pkg::*;
#(
    parameter int Products = 4,
    parameter int FracBits = 23,    // bits kept below the largest term's exponent
    parameter int Floor    = -19,   // the lowest common exponent for an FP16 result
    parameter bit LateC    = 1'b0   // c_i, c_fp32_i and d_fp32_i come DotLead cycles after the rest
) (
    input  logic                      clk_i,
    input  logic                      rst_ni,
    input  logic                      valid_i,
    input  logic [Products-1:0][15:0] a_i,
    input  logic [Products-1:0][15:0] b_i,
    input  logic [        31:0]       c_i,
    input  logic                      c_fp32_i,
    input  logic                      d_fp32_i,
    output logic                      valid_o,
    output logic [        31:0]       d_o
);

  localparam int TermWidth = term_width(FracBits);
  localparam int SumWidth = sum_width(Products, FracBits);
  localparam int LowestFloor = Fp16MinExponent - (SumWidth - 1 - FracBits);

  if (Products < 2 || Products > 16) begin : gen_bad_products
    $fatal(1, "tc_dot: Products must be 2 to 16");
  end
  if (FracBits < 23 || FracBits > 26) begin : gen_bad_frac_bits
    $fatal(1, "tc_dot: FracBits must be 23 to 26");
  end
  if (Floor < LowestFloor || Floor > Fp16MinExponent) begin : gen_bad_floor
    $fatal(1, "tc_dot: Floor must be -17 - clog2(Products) to -14");
  end

  // Bit n says that stage n's registers hold an operation.
  logic [DotLatency:1] valid_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= {valid_q[DotLatency-1:1], valid_i};
  end

  assign valid_o = valid_q[DotLatency];

  typedef struct packed {
    logic        c_fp32;
    logic        d_fp32;
    logic [31:0] c;
  } late_t;

  late_t s2_late;

  if (LateC) begin : gen_late_c
    assign s2_late = {c_fp32_i, d_fp32_i, c_i};
  end else begin : gen_early_c
    late_t delay_q[DotLead];
    always_ff @(posedge clk_i) begin
      delay_q[0] <= {c_fp32_i, d_fp32_i, c_i};
      for (int i = 1; i < DotLead; i++) delay_q[i] <= delay_q[i-1];
    end
    assign s2_late = delay_q[DotLead-1];
  end

  product_t s2_products[Products];
  survey_t s2_survey;
  logic [TermWidth:0] s5_terms[Products+1];
  logic [SumWidth-2:0] s7_magnitude;
  normal_t s9_normal;
  tag_t s5_tag, s7_tag, s9_tag;

  tc_dot_multiply #(
      .Products(Products)
  ) u_multiply (
      .clk_i,
      .a_i,
      .b_i,
      .products_o(s2_products),
      .survey_o  (s2_survey)
  );

  tc_dot_align #(
      .Products(Products),
      .FracBits(FracBits),
      .Floor   (Floor)
  ) u_align (
      .clk_i,
      .products_i(s2_products),
      .survey_i  (s2_survey),
      .c_i       (s2_late.c),
      .c_fp32_i  (s2_late.c_fp32),
      .d_fp32_i  (s2_late.d_fp32),
      .terms_o   (s5_terms),
      .tag_o     (s5_tag)
  );

  tc_dot_add #(
      .Products(Products),
      .FracBits(FracBits)
  ) u_add (
      .clk_i,
      .terms_i    (s5_terms),
      .tag_i      (s5_tag),
      .magnitude_o(s7_magnitude),
      .tag_o      (s7_tag)
  );

  tc_dot_normalise #(
      .Products(Products),
      .FracBits(FracBits)
  ) u_normalise (
      .clk_i,
      .magnitude_i(s7_magnitude),
      .tag_i      (s7_tag),
      .normal_o   (s9_normal),
      .tag_o      (s9_tag)
  );

  tc_dot_round u_round (
      .clk_i,
      .normal_i(s9_normal),
      .tag_i   (s9_tag),
      .d_o
  );

endmodule
