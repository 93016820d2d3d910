// Stage 10 of the dot unit: truncates to FP32 or rounds to the nearest even FP16, and puts in the
// special values. The output is a register.
module tc_dot_round
  import tc_arith_pkg::*;
(
    input  logic           clk_i,
    input  logic           valid_i,
    input  normal_t        normal_i,
    output logic    [31:0] d_o
);

  function automatic fp16_t to_fp16(logic negative, exponent_t exponent, logic [23:0] significand,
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
    if (!tag.d_fp32) return {16'b0, to_fp16(tag.negative, tag.exponent, significand, sticky)};
    // A finite FP32 result never overflows, and lacks its leading bit only if it is zero.
    return significand[23] ? {tag.negative, tag.exponent, significand[22:0]} : '0;
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i) d_o <= pack(normal_i.tag, normal_i.significand, normal_i.sticky);
  end

endmodule
