// Stage 10 of the dot unit: truncates to FP32 or rounds to the nearest even FP16, and puts in the
// special values. The output is a register.
module tc_dot_round
  import tc_arith_pkg::*;
#(
    parameter bit Wide     = 1'b0,
    parameter int FracBits = 23
) (
    input  logic           clk_i,
    input  logic           valid_i,
    input  normal_t        normal_i,
    output logic    [31:0] d_o
);

  // An FP32 result has no more fraction bits than a term: 13 in an FP8 unit.
  localparam logic [22:0] Fp32Kept = 23'(~(32'h7fffff >> FracBits));

  function automatic fp32_t to_fp32(logic negative, exponent_t exponent, logic [23:0] significand);
    fp32_t d;
    d = {negative, exponent[7:0], significand[22:0] & Fp32Kept};
    // Only a wide format's result can overflow, or lack its leading bit without being zero.
    if (Wide && exponent >= 255) d = {negative, 8'hff, 23'b0};
    if (!significand[23]) d = Wide ? {negative && significand != '0, 7'b0, significand} : '0;
    return d;
  endfunction

  function automatic fp16_t to_fp16(logic negative, logic [7:0] exponent, logic [23:0] significand,
                                    logic sticky);
    logic leading, guard, round_up, overflow, zero;
    logic [9:0] fraction;
    logic [4:0] field;
    {leading, fraction, guard} = significand[23:12];
    round_up = guard & (fraction[0] | (significand[11:0] != '0) | sticky);
    // FP16's exponent fields 1 to 30 are FP32's 113 to 142.
    field = {exponent[7], exponent[3:0]} & {5{leading}};
    overflow = leading & exponent[7] & ((exponent[6:4] != '0) | (&exponent[3:0]));
    zero = ({leading, fraction} == '0) & ~round_up;
    // The carry of the rounding runs on into the exponent, and from 30 into infinity.
    return {negative & ~zero, overflow ? 15'h7c00 : {field, fraction} + 15'(round_up)};
  endfunction

  function automatic logic [31:0] pack(tag_t tag, logic [23:0] significand, logic sticky);
    logic nan;
    if (tag.infinite != '0) begin
      nan = tag.infinite.plus & tag.infinite.minus;
      if (tag.d_fp32) return {~tag.infinite.plus, 8'hff, {23{nan}}};
      return {16'b0, ~tag.infinite.plus, 5'h1f, {10{nan}}};
    end
    if (!tag.d_fp32) return {16'b0, to_fp16(tag.negative, tag.exponent[7:0], significand, sticky)};
    return to_fp32(tag.negative, tag.exponent, significand);
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i) d_o <= pack(normal_i.tag, normal_i.significand, normal_i.sticky);
  end

endmodule
