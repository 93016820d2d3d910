// The end of tc_dot: the corners of the arithmetic that a test suite should reach. Only a build
// that measures coverage contains them.

// `TC_DOT_BINS(name, when, value) covers each value from 0 to 28, as name_00 to name_28.
`define TC_DOT_BIN(name, when, value, n) `TC_COVER(name``_``n, when && value == 'd``n)
`define TC_DOT_NINE(name, when, value, tens) \
  `TC_DOT_BIN(name, when, value, tens``0) \
  `TC_DOT_BIN(name, when, value, tens``1) \
  `TC_DOT_BIN(name, when, value, tens``2) \
  `TC_DOT_BIN(name, when, value, tens``3) \
  `TC_DOT_BIN(name, when, value, tens``4) \
  `TC_DOT_BIN(name, when, value, tens``5) \
  `TC_DOT_BIN(name, when, value, tens``6) \
  `TC_DOT_BIN(name, when, value, tens``7) \
  `TC_DOT_BIN(name, when, value, tens``8)
`define TC_DOT_BINS(name, when, value) \
  `TC_DOT_NINE(name, when, value, 0) \
  `TC_DOT_BIN(name, when, value, 09) \
  `TC_DOT_NINE(name, when, value, 1) \
  `TC_DOT_BIN(name, when, value, 19) \
  `TC_DOT_NINE(name, when, value, 2)

// Stage 9 holds a finite result for FP16, or for FP32.
`define TC_DOT_FP16 valid_q[9] && s9_normal.tag.infinite == '0 && !s9_normal.tag.d_fp32
`define TC_DOT_FP32 valid_q[9] && s9_normal.tag.infinite == '0 && s9_normal.tag.d_fp32

// The largest exponent among the products, in stage 2.
`define TC_DOT_LARGEST int'(u_exponent.s2_q.exponent)

// Alignment.
`TC_DOT_BINS(product_shift, valid_q[4] && gen_product[0].u_align.s4_q.significand != '0,
             gen_product[0].u_align.s4_q.distance)
`TC_DOT_BINS(c_shift, valid_q[4] && u_align_c.s4_q.significand != '0, u_align_c.s4_q.distance)
`TC_COVER(c_partly_lost, valid_q[4] && u_align_c.kept != '0 && u_align_c.unused_lost != '0)
`TC_COVER(below_floor,
          valid_q[2] && !s2_late.d_fp32 && `TC_DOT_LARGEST < Floor + product_bias(Wide))
`TC_COVER(all_products_zero, valid_q[2] && `TC_DOT_LARGEST == 0)

// Factors, by FP16's fields.
`define TC_DOT_FACTORS valid_i && FormatA == "fp16"
`TC_COVER(subnormal_factor, `TC_DOT_FACTORS && 15'(a_i[0]) inside {[1 : 1023]})
`TC_COVER(nan_factor, `TC_DOT_FACTORS && 15'(a_i[0]) > 15'h7c00)
`TC_COVER(infinity_times_zero, `TC_DOT_FACTORS && 15'(a_i[0]) == 15'h7c00 && 15'(b_i[0]) == '0)

// A subnormal c.
`TC_COVER(subnormal_c_fp16, valid_q[3] && !s3_c.significand[23] && s3_c.significand != '0)
`TC_COVER(subnormal_c_fp32, valid_q[3] && s3_c.significand[23] && s3_c.exponent == '0)

// Cancellation: the leading zeros of the sum.
`TC_DOT_BINS(cancellation, valid_q[7], SumWidth - 1 - $clog2(int'(u_normalise.s7_q.value) + 1))
`TC_COVER(sign_flips, valid_q[6] && s6_sum[SumWidth-1])

// Rounding.
`TC_COVER(tie_down, `TC_DOT_FP16 && !s9_normal.sticky && s9_normal.significand[13:0] == 14'h1000)
`TC_COVER(tie_up, `TC_DOT_FP16 && !s9_normal.sticky && s9_normal.significand[13:0] == 14'h3000)
`TC_COVER(tie_broken, `TC_DOT_FP16 && s9_normal.sticky && s9_normal.significand[13:0] == 14'h1000)
`TC_COVER(rounds_into_exponent, `TC_DOT_FP16 && &s9_normal.significand[23:12])
`TC_COVER(rounds_to_infinity,
          `TC_DOT_FP16 && &s9_normal.significand[23:12] && s9_normal.tag.exponent == 142)
`TC_COVER(overflow_fp16,
          `TC_DOT_FP16 && s9_normal.significand[23] && s9_normal.tag.exponent > 142)
`TC_COVER(negative_rounds_to_zero,
          `TC_DOT_FP16 && s9_normal.tag.negative && s9_normal.significand inside {[1 : 4096]})
`TC_COVER(subnormal_d_fp16, `TC_DOT_FP16 && s9_normal.significand[23:13] inside {[1 : 1023]})
`TC_COVER(subnormal_d_fp32, `TC_DOT_FP32 && s9_normal.significand[23] && ~|s9_normal.tag.exponent)
`TC_COVER(truncation, `TC_DOT_FP32 && s9_normal.sticky)

// Special values.
`TC_COVER(nan_c, valid_q[3] && s3_c.infinite == 2'b11)
`TC_COVER(opposed_infinities,
          valid_q[3] && ^s3_c.infinite && u_exponent.s3_q.infinite == ~s3_c.infinite)
`TC_COVER(plus_infinity, valid_q[9] && s9_normal.tag.infinite == 2'b10)
`TC_COVER(minus_infinity, valid_q[9] && s9_normal.tag.infinite == 2'b01)
`TC_COVER(minus_zero_c, valid_q[3] && s3_c.negative && s3_c.significand == '0)

`undef TC_DOT_BIN
`undef TC_DOT_NINE
`undef TC_DOT_BINS
`undef TC_DOT_FP16
`undef TC_DOT_FP32
`undef TC_DOT_LARGEST
`undef TC_DOT_FACTORS
