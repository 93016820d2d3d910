// The dot unit's timing, the number formats, and what its stages hand to each other.
package tc_arith_pkg;

  // Cycles from a and b to d, and how many of them pass before c is needed.
  localparam int DotLatency = 10;
  localparam int DotLead = 2;

  // Everything below is internal.

  typedef struct packed {
    logic       negative;
    logic [4:0] exponent;
    logic [9:0] fraction;
  } fp16_t;

  typedef struct packed {
    logic        negative;
    logic [7:0]  exponent;
    logic [22:0] fraction;
  } fp32_t;

  // The exponents of c and of the sum have FP32's width and bias.
  typedef logic [7:0] exponent_t;
  localparam int Bias = 127;
  localparam int Fp16MinExponent = -14;

  // A product's exponent fits 6 bits. Its bias is 96 from FP32's, so going from one to the other
  // changes only the top bits. A zero product has exponent 0, below all others.
  typedef logic [5:0] product_exponent_t;
  localparam int ProductBias = 31;

  // The signs of the infinities among some terms. A NaN counts as both, so terms combine by OR.
  typedef struct packed {
    logic plus;
    logic minus;
  } infinite_t;

  // How large a product is, or the largest of several.
  typedef struct packed {
    infinite_t infinite;
    product_exponent_t   exponent;
  } scale_t;

  // An exact product. It is not normalised: the significand has 2 integer bits.
  typedef struct packed {
    logic              negative;
    product_exponent_t exponent;
    logic [21:0]       significand;
  } product_t;

  // c, whichever format it came in.
  typedef struct packed {
    infinite_t infinite;
    logic                negative;
    exponent_t           exponent;
    logic [23:0]         significand;
  } addend_t;

  // What travels beside the significands, from stage 4 to the result. `negative` is the sign of c
  // up to stage 6, and that of the sum after it.
  typedef struct packed {
    logic                d_fp32;
    logic                negative;
    infinite_t infinite;
    exponent_t           exponent;
  } tag_t;

  // The normalised sum: as many bits as FP32 keeps, and whether any below them is set.
  typedef struct packed {
    tag_t        tag;
    logic        sticky;
    logic [23:0] significand;
  } normal_t;

  // An aligned term is below 4, so it has 2 integer bits.
  function automatic int term_width(int frac_bits);
    return 2 + frac_bits;
  endfunction

  // A sum needs log2(products) more for the products, one for c, and a sign.
  function automatic int sum_width(int products, int frac_bits);
    return term_width(frac_bits) + $clog2(products) + 2;
  endfunction

  // An infinity of the given sign, or a NaN.
  function automatic infinite_t infinite_term(logic nan, logic negative);
    return '{plus: nan | ~negative, minus: nan | negative};
  endfunction

endpackage
