// The IEEE conversion from FP32 to FP16, which follows the dot units when C is FP32 and D is FP16.
package tc_narrow_pkg;

  // Rounds to nearest even and keeps the sign of a zero. Every NaN gives 7fff.
  function automatic logic [15:0] narrow(logic [31:0] value);
    logic [7:0] exponent;
    logic upper, lower, normal, huge, nan, round_up;
    logic [3:0] distance;
    logic [11:0] kept, lost;  // `kept` is the leading bit, FP16's fraction and a guard bit
    logic [14:0] rounded;

    // FP16's exponent fields 0 to 15 are FP32's 112 to 127, and 16 to 31 are 128 to 143.
    exponent = value[30:23];
    lower = exponent[7:4] == 4'h7;
    upper = exponent[7:4] == 4'h8;
    huge = exponent[7] & (~upper | (&exponent[3:0]));
    nan = (&exponent) & (value[22:0] != '0);
    normal = exponent[7] | (lower & (exponent[3:0] != '0));

    // A subnormal moves right by 113 - exponent. From 12 on, it rounds to zero.
    if (normal) distance = 4'd0;
    else if (lower) distance = 4'd1;
    else if (exponent[7:4] == 4'h6 && exponent[3:2] != '0) distance = 4'd1 - exponent[3:0];
    else distance = 4'd15;
    {kept, lost} = {1'b1, value[22:12], 12'b0} >> distance;

    round_up = kept[0] & (kept[1] | (lost != '0) | (value[11:0] != '0));
    rounded = {{exponent[7], exponent[3:0]} & {5{kept[11]}}, kept[10:1]} + 15'(round_up);
    return nan ? 16'h7fff : {value[31], huge ? 15'h7c00 : rounded};
  endfunction

endpackage
