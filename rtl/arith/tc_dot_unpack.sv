// Stage 3 of the dot unit, for c: either format becomes a sign, an exponent and a significand.
// The output follows the inputs by 1 cycle.
module tc_dot_unpack
  import tc_arith_pkg::*;
(
    input  logic           clk_i,
    input  logic           valid_i,
    input  logic    [31:0] c_i,
    input  logic           c_fp32_i,
    output addend_t        addend_o
);

  function automatic addend_t unpack(fp32_t c32, fp16_t c16, logic fp32);
    logic negative, special, leading;
    exponent_t exponent;
    logic [22:0] fraction;
    infinite_t infinite;
    if (fp32) begin
      // A subnormal FP32 is far below any product, so it is either shifted away or returned as it
      // came. Reading it as a normal number with exponent field 0 does both.
      {negative, exponent, fraction} = c32;
      special = &c32.exponent;
      leading = {c32.exponent, c32.fraction} != '0;
    end else begin
      // A subnormal FP16 is not normalised, and a zero must not set the common exponent.
      negative = c16.negative;
      special  = &c16.exponent;
      leading  = c16.exponent != '0;
      fraction = {c16.fraction, 13'b0};
      if (leading) exponent = {c16.exponent[4], {3{~c16.exponent[4]}}, c16.exponent[3:0]};
      else exponent = c16.fraction == '0 ? '0 : 8'(Bias + Fp16MinExponent);
    end
    infinite = '0;
    if (special) infinite = infinite_term(fraction != '0, negative);
    return {infinite, negative, exponent, leading, fraction};
  endfunction

  always_ff @(posedge clk_i) if (valid_i) addend_o <= unpack(c_i, c_i[15:0], c_fp32_i);

endmodule
