// One block of a dot product, as docs/numerics.md states it: no clock and no tricks.
//
// The multipliers stand outside, so that a proof can be cut there. product_i[k] must be
// a_significand_o[k] * b_significand_o[k].
module tc_dot_spec
  import tc_spec_pkg::*;
#(
    parameter int Products = 4,
    parameter int FracBits = 23,
    parameter int Floor = -19,
    parameter logic [31:0] FormatA = "fp16",
    parameter logic [31:0] FormatB = "fp16",
    localparam int BitsA = significand_bits(FormatA),
    localparam int BitsB = significand_bits(FormatB)
) (
    input logic [Products-1:0][31:0] a_i,
    input logic [Products-1:0][31:0] b_i,
    input logic [31:0] c_i,
    input logic c_fp32_i,
    input logic d_fp32_i,
    output logic [Products-1:0][BitsA-1:0] a_significand_o,
    output logic [Products-1:0][BitsB-1:0] b_significand_o,
    input logic [Products-1:0][BitsA+BitsB-1:0] product_i,
    output logic [31:0] d_o
);

  localparam bit OnlyFp32 = FormatA == "bf16" || FormatA == "tf32";
  localparam bit Fp8 = FormatA == "e4m3" || FormatA == "e5m2";
  // -132 on Ampere and -133 on Hopper. With other formats no term lies below -126.
  localparam int Fp32Floor = OnlyFp32 ? Floor - 112 : -126;

  number_t a[Products], b[Products], terms[Products+1];
  logic d_fp32, nan, plus, minus;
  shortint exponent;
  logic [Products:0] negative;
  logic [Products:0][FracBits+1:0] aligned;
  logic signed [34:0] sum;

  assign d_fp32 = d_fp32_i || OnlyFp32;

  for (genvar k = 0; k < Products; k++) begin : gen_factors
    assign a[k] = number(FormatA, a_i[k]);
    assign b[k] = number(FormatB, b_i[k]);
    assign a_significand_o[k] = a[k].significand[23-:BitsA];
    assign b_significand_o[k] = b[k].significand[23-:BitsB];
  end

  // The terms: exact products, which are not normalised, and c.
  always_comb begin
    for (int k = 0; k < Products; k++) begin
      terms[k].infinite = a[k].infinite || b[k].infinite;
      terms[k].nan = a[k].nan || b[k].nan || (terms[k].infinite && product_i[k] == 0);
      terms[k].negative = a[k].negative != b[k].negative;
      terms[k].exponent = a[k].exponent + b[k].exponent;
      terms[k].significand = 25'(product_i[k]) << (25 - BitsA - BitsB);
    end
    terms[Products] = c_fp32_i || OnlyFp32 ? number("fp32", c_i) : number("fp16", c_i);
  end

  // The special values, and the largest exponent of a term that is not zero.
  always_comb begin
    {nan, plus, minus} = '0;
    exponent = 16'(d_fp32 ? Fp32Floor : Floor);
    for (int k = 0; k <= Products; k++) begin
      nan |= terms[k].nan;
      plus |= terms[k].infinite && !terms[k].negative;
      minus |= terms[k].infinite && terms[k].negative;
      if (terms[k].significand != 0 && terms[k].exponent > exponent) exponent = terms[k].exponent;
    end
  end

  // Each magnitude is truncated to units of 2^(exponent - FracBits), and then the sum is exact.
  for (genvar k = 0; k <= Products; k++) begin : gen_align
    logic [27:0] shifted;
    assign shifted = {terms[k].significand, 3'b0} >> (exponent - terms[k].exponent);
    assign negative[k] = terms[k].negative;
    assign aligned[k] = shifted[27-:FracBits+2];
  end

  tc_spec_sum #(
      .Terms(Products + 1),
      .Width(FracBits + 2)
  ) u_sum (
      .negative_i (negative),
      .magnitude_i(aligned),
      .sum_o      (sum)
  );

  // FP32 is truncated, further with FP8 factors, and FP16 is rounded. A zero is always +0.
  always_comb begin
    if (d_fp32) d_o = pack(sum < 0 ? -sum : sum, exponent - 16'(FracBits), 23, 127, 1'b0);
    else d_o = pack(sum < 0 ? -sum : sum, exponent - 16'(FracBits), 10, 15, 1'b1);
    if (d_fp32 && Fp8) d_o[9:0] = '0;
    if (sum < 0 && d_o != 0) d_o |= d_fp32 ? 32'h8000_0000 : 32'h8000;

    if (nan || (plus && minus)) d_o = d_fp32 ? 32'h7fff_ffff : 32'h7fff;
    else if (plus) d_o = d_fp32 ? 32'h7f80_0000 : 32'h7c00;
    else if (minus) d_o = d_fp32 ? 32'hff80_0000 : 32'hfc00;
  end

endmodule
