// Numbers as tc_dot_spec sees them: taken apart, and put together again.
package tc_spec_pkg;

  // A finite number is significand * 2^(exponent - 23).
  typedef struct packed {
    logic           nan;
    logic infinite;
    logic           negative;
    shortint        exponent;
    logic [24:0]    significand;
  } number_t;

  function automatic number_t unpack(logic negative, int field, int bias, logic [22:0] fraction);
    number_t x;
    x.nan = field == 2 * bias + 1 && fraction != 0;
    x.infinite = field == 2 * bias + 1 && fraction == 0;
    x.negative = negative;
    x.exponent = 16'((field == 0 ? 1 : field) - bias);
    x.significand = {1'b0, field != 0, fraction};
    return x;
  endfunction

  function automatic number_t number(logic [31:0] format, logic [31:0] bits);
    number_t x;
    case (format)
      "fp16":  x = unpack(bits[15], int'(bits[14:10]), 15, {bits[9:0], 13'b0});
      "bf16":  x = unpack(bits[15], int'(bits[14:7]), 127, {bits[6:0], 16'b0});
      "tf32":  x = unpack(bits[31], int'(bits[30:23]), 127, {bits[22:13], 13'b0});
      "e4m3":  x = unpack(bits[7], int'(bits[6:3]), 7, {bits[2:0], 20'b0});
      "e5m2":  x = unpack(bits[7], int'(bits[6:2]), 15, {bits[1:0], 21'b0});
      default: x = unpack(bits[31], int'(bits[30:23]), 127, bits[22:0]);
    endcase
    if (format == "e4m3") {x.nan, x.infinite} = {bits[6:0] == 7'h7f, 1'b0};
    return x;
  endfunction

  function automatic int significand_bits(logic [31:0] format);
    return format == "bf16" ? 8 : format == "e4m3" ? 4 : format == "e5m2" ? 3 : 11;
  endfunction

  // magnitude * 2^scale, without its sign, in a format with the given fraction bits and bias.
  function automatic int pack(logic [34:0] magnitude, shortint scale, int bits, int bias,
                              logic nearest);
    shortint leading, exponent;
    logic [39:0] kept, rest, result, infinity;
    leading = 0;
    for (int i = 0; i < 35; i++) if (magnitude[i]) leading = 16'(i);
    exponent = scale + leading < 16'(1 - bias) ? 16'(1 - bias) : scale + leading;
    // The value in units of the last place: its whole part, and the rest as a fraction.
    {kept, rest} = 80'(magnitude) << 16'(40 + scale - (exponent - bits));
    if (nearest && rest[39] && (rest[38:0] != 0 || kept[0])) kept++;
    result   = (40'(exponent + bias - 1) << bits) + kept;
    infinity = 40'(2 * bias + 1) << bits;
    return magnitude == 0 ? 0 : int'(result > infinity ? infinity : result);
  endfunction

endpackage
