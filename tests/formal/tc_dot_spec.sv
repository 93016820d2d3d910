// One block of Volta's dot product, as docs/numerics.md states it: no clock and no tricks.
//
// The multipliers stand outside, so that a proof can be cut there. product_i[k] must be
// a_significand_o[k] * b_significand_o[k].
module tc_dot_spec
  import tc_spec_pkg::*;
(
    input  logic [ 3:0][15:0] a_i,
    input  logic [ 3:0][15:0] b_i,
    input  logic [31:0]       c_i,
    input  logic              c_fp32_i,
    input  logic              d_fp32_i,
    output logic [ 3:0][10:0] a_significand_o,
    output logic [ 3:0][10:0] b_significand_o,
    input  logic [ 3:0][21:0] product_i,
    output logic [31:0]       d_o
);

  number_t a[4], b[4], terms[5];
  logic nan, plus, minus;
  shortint exponent;
  logic [4:0] negative;
  logic [4:0][24:0] aligned;
  int sum;

  for (genvar k = 0; k < 4; k++) begin : gen_factors
    assign a[k] = fp16(a_i[k]);
    assign b[k] = fp16(b_i[k]);
    assign a_significand_o[k] = a[k].significand[23:13];
    assign b_significand_o[k] = b[k].significand[23:13];
  end

  // The terms: exact products, which are not normalised, and c.
  always_comb begin
    for (int k = 0; k < 4; k++) begin
      terms[k].infinite = a[k].infinite || b[k].infinite;
      terms[k].nan = a[k].nan || b[k].nan || (terms[k].infinite && product_i[k] == 0);
      terms[k].negative = a[k].negative != b[k].negative;
      terms[k].exponent = a[k].exponent + b[k].exponent;
      terms[k].significand = {product_i[k], 3'b0};
    end
    terms[4] = c_fp32_i ? unpack(c_i[31], int'(c_i[30:23]), 127, c_i[22:0]) : fp16(c_i[15:0]);
  end

  // The special values, and the largest exponent of a term that is not zero.
  always_comb begin
    {nan, plus, minus} = '0;
    exponent = d_fp32_i ? -126 : -19;
    for (int k = 0; k < 5; k++) begin
      nan |= terms[k].nan;
      plus |= terms[k].infinite && !terms[k].negative;
      minus |= terms[k].infinite && terms[k].negative;
      if (terms[k].significand != 0 && terms[k].exponent > exponent) exponent = terms[k].exponent;
    end
  end

  // Each magnitude is truncated, and then the sum is exact.
  for (genvar k = 0; k < 5; k++) begin : gen_align
    assign negative[k] = terms[k].negative;
    assign aligned[k]  = terms[k].significand >> (exponent - terms[k].exponent);
  end

  assign sum = exact_sum(negative, aligned);

  // FP32 is truncated and FP16 is rounded. A zero is always +0.
  always_comb begin
    if (d_fp32_i) d_o = pack(sum < 0 ? -sum : sum, int'(exponent) - 23, 23, 127, 1'b0);
    else d_o = pack(sum < 0 ? -sum : sum, int'(exponent) - 23, 10, 15, 1'b1);
    if (sum < 0 && d_o != 0) d_o |= d_fp32_i ? 32'h8000_0000 : 32'h8000;

    if (nan || (plus && minus)) d_o = d_fp32_i ? 32'h7fff_ffff : 32'h7fff;
    else if (plus) d_o = d_fp32_i ? 32'h7f80_0000 : 32'h7c00;
    else if (minus) d_o = d_fp32_i ? 32'hff80_0000 : 32'hfc00;
  end

endmodule
