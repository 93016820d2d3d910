// Numbers as tc_dot_spec sees them: taken apart, added and put together again.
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

  function automatic number_t fp16(logic [15:0] bits);
    return unpack(bits[15], int'(bits[14:10]), 15, {bits[9:0], 13'b0});
  endfunction

  function automatic int exact_sum(logic [4:0] negative, logic [4:0][24:0] magnitude);
    int sum = 0;
    for (int k = 0; k < 5; k++) sum += negative[k] ? -int'(magnitude[k]) : int'(magnitude[k]);
    return sum;
  endfunction

  // magnitude * 2^scale, without its sign, in a format with the given fraction bits and bias.
  function automatic int pack(int magnitude, int scale, int bits, int bias, logic nearest);
    int leading, exponent;
    logic [31:0] kept, rest, result, infinity;
    leading = 0;
    for (int i = 0; i < 31; i++) if (magnitude[i]) leading = i;
    exponent = scale + leading < 1 - bias ? 1 - bias : scale + leading;
    // The value in units of the last place: its whole part, and the rest as a fraction.
    {kept, rest} = 64'(magnitude) << (32 + scale - (exponent - bits));
    if (nearest && (rest > 32'h8000_0000 || (rest == 32'h8000_0000 && kept[0]))) kept++;
    result   = ((exponent + bias - 1) << bits) + kept;
    infinity = (2 * bias + 1) << bits;
    return magnitude == 0 ? 0 : result > infinity ? infinity : result;
  endfunction

endpackage
