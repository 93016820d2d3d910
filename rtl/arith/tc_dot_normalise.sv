// Stages 8 and 9 of the dot unit: the magnitude moves left until its top bit is set, in steps of
// 16, 8, 4, 2 and 1. Outputs follow inputs by 2 cycles.
//
// For an FP16 result the shift stops at FP16's lowest exponent, which leaves a subnormal. The floor
// keeps the sum's top bit at or above that exponent, so nothing ever has to move right.
module tc_dot_normalise
  import tc_arith_pkg::*;
#(
    parameter  int Products = 4,
    parameter  int FracBits = 23,
    localparam int SumWidth = sum_width(Products, FracBits)
) (
    input  logic                   clk_i,
    input  logic    [SumWidth-2:0] magnitude_i,
    input  tag_t                   tag_i,
    output normal_t                normal_o,
    output tag_t                   tag_o
);

  localparam int Steps = $clog2(SumWidth);
  localparam int FineSteps = 3;  // those left for stage 9
  localparam int Headroom = SumWidth - 1 - FracBits;  // the top bit's weight above the exponent

  typedef struct packed {
    logic                limited;   // the steps so far are exactly the limit's
    logic [Steps-1:0]    limit;
    logic [Steps-1:0]    distance;
    logic [SumWidth-1:0] value;
  } shift_t;

  // Takes steps 2^first down to 2^last, each if it drops only zeros and stays within the limit.
  function automatic shift_t take_steps(shift_t from, int first, int last);
    logic [SumWidth-1:0] value;
    logic [Steps-1:0] distance, step;
    logic limited, room, take;
    {limited, distance, value} = {from.limited, from.distance, from.value};
    for (int s = first; s >= last; s--) begin
      room = value >> (SumWidth - (1 << s)) == '0;
      take = room & (from.limit[s] | ~limited);
      step = Steps'(take) << s;
      limited &= room | ~from.limit[s];
      distance |= step;
      value <<= step;
    end
    return '{limited: limited, limit: from.limit, distance: distance, value: value};
  endfunction

  // Stage 8: the long steps.

  exponent_t limit;
  shift_t start, s8_q;
  tag_t s8_tag_q;

  assign limit = tag_i.exponent - 8'(Bias + Fp16MinExponent - Headroom);
  assign start = '{
          limited: ~tag_i.d_fp32 & (limit[7:Steps] == '0),
          limit: limit[Steps-1:0],
          distance: '0,
          value: {1'b0, magnitude_i}
      };

  always_ff @(posedge clk_i) begin
    s8_q <= take_steps(start, Steps - 1, FineSteps);
    s8_tag_q <= tag_i;
    s8_tag_q.exponent <= tag_i.exponent + 8'(Headroom);
  end

  // Stage 9: the short steps.

  shift_t done;
  assign done = take_steps(s8_q, FineSteps - 1, 0);

  always_ff @(posedge clk_i) begin
    normal_o <= '{
        significand: done.value[SumWidth-1-:24],
        sticky: done.value[SumWidth-25:0] != '0
    };
    tag_o <= s8_tag_q;
    tag_o.exponent <= s8_tag_q.exponent - 8'(done.distance);
  end

  logic unused_limit;
  assign unused_limit = ^{done.limited, done.limit};

endmodule
