// The dot unit: d = c + a[0]*b[0] + ... with exact products and one fused addition, bit for bit
// as a Tensor Core does it (docs/numerics.md). The defaults are Volta's.
//
// It takes an operation every cycle and never stalls. d_o and valid_o follow a_i, b_i and valid_i
// by DotLatency cycles. An FP16 c is c_i[15:0]; an FP16 d is d_o[15:0], under zeros. With
// BF16 or TF32 factors, c and d are always FP32.
`include "tc_assert.svh"

module tc_dot
  import tc_arith_pkg::*;
#(
    parameter int Products = 4,
    parameter int FracBits = 23,  // bits kept below the largest term's exponent
    parameter int Floor = -19,  // the lowest common exponent for an FP16 result
    parameter bit LateC = 1'b0,  // c_i, c_fp32_i and d_fp32_i come DotLead cycles later
    parameter format_t FormatA = "fp16",  // or "bf16", "tf32", "e4m3", "e5m2"
    parameter format_t FormatB = FormatA,
    parameter int ShiftMultipliers = 0,  // how many terms an FPGA's multipliers align
    localparam int Word = word_width(FormatA)
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic                          valid_i,
    input  logic [Products-1:0][Word-1:0] a_i,
    input  logic [Products-1:0][Word-1:0] b_i,
    input  logic [        31:0]           c_i,
    input  logic                          c_fp32_i,
    input  logic                          d_fp32_i,
    output logic                          valid_o,
    output logic [        31:0]           d_o
);

  localparam bit Wide = is_wide(FormatA);
  localparam bit Fp8 = is_fp8(FormatA);
  localparam int ProductWidth = 2 + fraction_width(FormatA) + fraction_width(FormatB);
  localparam int ProductExponentWidth = product_exponent_width(Wide);
  localparam int DistanceWidth = distance_width(Wide);
  localparam int TermWidth = term_width(FracBits);
  localparam int SumWidth = sum_width(FormatA, Products, FracBits);
  localparam int LowestFloor = Fp16MinExponent - (SumWidth - 1 - FracBits);

  if (FormatA != "fp16" && !Wide && !Fp8) begin : gen_bad_format_a
    $fatal(1, "tc_dot: FormatA must be fp16, bf16, tf32, e4m3 or e5m2");
  end
  if (FormatB != FormatA && !(Fp8 && is_fp8(FormatB))) begin : gen_bad_format_b
    $fatal(1, "tc_dot: FormatB must be FormatA, unless both are FP8");
  end
  if (Products < 2 || Products > (Fp8 ? 32 : 16)) begin : gen_bad_products
    $fatal(1, "tc_dot: Products must be 2 to 16, or to 32 for FP8");
  end
  if (Fp8 ? FracBits != 13 : FracBits < 23 || FracBits > 26) begin : gen_bad_frac_bits
    $fatal(1, "tc_dot: FracBits must be 23 to 26, or 13 for FP8");
  end
  if (Floor < LowestFloor || Floor > Fp16MinExponent) begin : gen_bad_floor
    $fatal(1, "tc_dot: Floor must be -17 - clog2(Products) to -14; TF32 allows 1 less");
  end
  if (ShiftMultipliers < 0 || ShiftMultipliers > (Fp8 ? 0 : Products + 1)) begin : gen_bad_shifts
    $fatal(1, "tc_dot: ShiftMultipliers must be 0 to Products + 1, or 0 for FP8");
  end

  // Bit n says that stage n's registers hold an operation. They load only when one reaches them.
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

  late_t late, s2_late;

  assign late = {Wide || c_fp32_i, Wide || d_fp32_i, c_i};

  if (LateC) begin : gen_late_c
    assign s2_late = late;
  end else begin : gen_early_c
    late_t delay_q[DotLead];
    always_ff @(posedge clk_i) begin
      delay_q[0] <= late;
      for (int i = 1; i < DotLead; i++) delay_q[i] <= delay_q[i-1];
    end
    assign s2_late = delay_q[DotLead-1];
  end

  typedef struct packed {
    logic negative;
    logic [ProductExponentWidth-1:0] exponent;
    logic [ProductWidth-1:0] significand;
  } product_t;

  // Each name gives the stage whose registers the signal follows.
  infinite_t s1_infinites[Products];
  logic [ProductExponentWidth-1:0] s1_exponents[Products];
  addend_t s3_c;
  logic [DistanceWidth-1:0] s3_common, s3_product_common;
  logic [SumWidth-1:0] s5_terms[Products+1];
  logic [SumWidth-1:0] s6_sum;
  tag_t s5_tag, s6_tag;
  normal_t s9_normal;

  // Signs are taken relative to c's, so c itself is never negated.
  for (genvar k = 0; k < Products; k++) begin : gen_product
    product_t s3_product;

    tc_dot_multiply #(
        .FormatA(FormatA),
        .FormatB(FormatB)
    ) u_multiply (
        .clk_i,
        .valid_i,
        .stage_valid_i   (valid_q[2:1]),
        .a_i             (a_i[k]),
        .b_i             (b_i[k]),
        .s1_infinite_o   (s1_infinites[k]),
        .s1_exponent_o   (s1_exponents[k]),
        .s3_negative_o   (s3_product.negative),
        .s3_exponent_o   (s3_product.exponent),
        .s3_significand_o(s3_product.significand)
    );

    tc_dot_align #(
        .TermWidth(TermWidth),
        .SumWidth(SumWidth),
        .ExponentWidth(DistanceWidth),
        .Multiply(k < ShiftMultipliers)
    ) u_align (
        .clk_i,
        .stage_valid_i(valid_q[4:3]),
        .common_i     (s3_product_common),
        .exponent_i   (DistanceWidth'(s3_product.exponent)),
        .significand_i({s3_product.significand, (TermWidth - ProductWidth)'(0)}),
        .subtract_i   (s3_product.negative ^ s3_c.negative),
        .term_o       (s5_terms[k])
    );
  end

  tc_dot_unpack #(
      .Wide(Wide),
      .FracBits(FracBits)
  ) u_unpack (
      .clk_i,
      .valid_i (valid_q[2]),
      .c_i     (s2_late.c),
      .c_fp32_i(s2_late.c_fp32),
      .addend_o(s3_c)
  );

  tc_dot_exponent #(
      .Products(Products),
      .Floor   (Floor),
      .Wide(Wide)
  ) u_exponent (
      .clk_i,
      .stage_valid_i      (valid_q[4:1]),
      .s1_infinites_i     (s1_infinites),
      .s1_exponents_i     (s1_exponents),
      .s2_d_fp32_i        (s2_late.d_fp32),
      .s3_c_negative_i    (s3_c.negative),
      .s3_c_infinite_i    (s3_c.infinite),
      .s3_c_exponent_i    (s3_c.exponent),
      .s3_common_o        (s3_common),
      .s3_product_common_o(s3_product_common),
      .s5_tag_o           (s5_tag)
  );

  tc_dot_align #(
      .TermWidth(TermWidth),
      .SumWidth(SumWidth),
      .ExponentWidth(DistanceWidth),
      .Multiply(Products < ShiftMultipliers)
  ) u_align_c (
      .clk_i,
      .stage_valid_i(valid_q[4:3]),
      .common_i     (s3_common),
      .exponent_i   (DistanceWidth'(s3_c.exponent)),
      .significand_i(TermWidth'({s3_c.significand, 3'b0} >> (26 - FracBits))),
      .subtract_i   (1'b0),
      .term_o       (s5_terms[Products])
  );

  tc_dot_add #(
      .Terms(Products + 1),
      .Width(SumWidth)
  ) u_add (
      .clk_i,
      .valid_i(valid_q[5]),
      .terms_i(s5_terms),
      .tag_i  (s5_tag),
      .sum_o  (s6_sum),
      .tag_o  (s6_tag)
  );

  tc_dot_normalise #(
      .Width   (SumWidth),
      .FracBits(FracBits),
      .Wide(Wide)
  ) u_normalise (
      .clk_i,
      .stage_valid_i(valid_q[8:6]),
      .sum_i   (s6_sum),
      .tag_i   (s6_tag),
      .normal_o(s9_normal)
  );

  tc_dot_round #(
      .Wide(Wide),
      .FracBits(FracBits)
  ) u_round (
      .clk_i,
      .valid_i (valid_q[9]),
      .normal_i(s9_normal),
      .d_o
  );

  `include "arith/tc_dot_cover.svh"

endmodule
