// Stage 10 of the dot unit: truncates to FP32 or rounds to the nearest even FP16, and puts in the
// special values. The output is a register.
module tc_dot_round
  import tc_arith_pkg::*;
(
    input  logic           clk_i,
    input  normal_t        normal_i,
    input  tag_t           tag_i,
    output logic    [31:0] d_o
);

  // A finite FP32 result never overflows, and lacks its leading bit only if it is zero.
  function automatic fp32_t to_fp32(logic [23:0] significand, logic negative, exponent_t exponent,
                                    infinite_t infinite);
    if (infinite != '0) return {~infinite.plus, 8'hff, {23{&infinite}}};
    return significand[23] ? {negative, exponent, significand[22:0]} : '0;
  endfunction

  function automatic fp16_t to_fp16(normal_t normal, logic negative, exponent_t exponent,
                                    infinite_t infinite);
    logic leading, guard, round_up, overflow, zero;
    logic [9:0] fraction;
    logic [4:0] field;
    {leading, fraction, guard} = normal.significand[23:12];
    round_up = guard & (fraction[0] | (normal.significand[11:0] != '0) | normal.sticky);
    // FP16's exponent fields 1 to 30 are FP32's 113 to 142.
    field = {exponent[7], exponent[3:0]} & {5{leading}};
    overflow = leading & exponent[7] & ((exponent[6:4] != '0) | (&exponent[3:0]));
    zero = {leading, fraction, round_up} == '0;
    if (infinite != '0) return {~infinite.plus, 5'h1f, {10{&infinite}}};
    // The carry of the rounding runs on into the exponent, and from 30 into infinity.
    return {negative & ~zero, overflow ? 15'h7c00 : {field, fraction} + 15'(round_up)};
  endfunction

  always_ff @(posedge clk_i) begin
    if (tag_i.d_fp32) begin
      d_o <= to_fp32(normal_i.significand, tag_i.negative, tag_i.exponent, tag_i.infinite);
    end else begin
      d_o <= {16'b0, to_fp16(normal_i, tag_i.negative, tag_i.exponent, tag_i.infinite)};
    end
  end

endmodule
