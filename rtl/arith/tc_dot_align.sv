// Stages 4 and 5 of the dot unit, for one term: find its distance from the common exponent, then
// move it right by that much, losing the bits that fall off. term_o follows the inputs by 2 cycles.
//
// A term to subtract leaves inverted. Its sign bit is also the carry that completes the negation.
module tc_dot_align
  import tc_arith_pkg::*;
#(
    parameter int TermWidth = 25,
    parameter int SumWidth  = 29
) (
    input  logic                      clk_i,
    input  logic      [          4:3] stage_valid_i,
    input  exponent_t                 common_i,
    input  exponent_t                 exponent_i,
    input  logic      [TermWidth-1:0] significand_i,
    input  logic                      subtract_i,
    output logic      [ SumWidth-1:0] term_o
);

  typedef struct packed {
    logic                 subtract;
    logic [4:0]           distance;
    logic [TermWidth-1:0] significand;
  } placed_t;

  // Any distance from 28 on leaves nothing of a term, so the low bits need not saturate.
  function automatic logic [4:0] saturate(exponent_t distance);
    return distance[4:0] | {{3{distance[7:5] != '0}}, 2'b0};
  endfunction

  placed_t s4_q;
  logic [TermWidth-1:0] kept;

  assign kept = s4_q.significand >> s4_q.distance;

  always_ff @(posedge clk_i) begin
    if (stage_valid_i[4]) term_o <= SumWidth'(kept) ^ {SumWidth{s4_q.subtract}};
    if (stage_valid_i[3]) s4_q <= {subtract_i, saturate(common_i - exponent_i), significand_i};
  end

  // The bits of the significand that fall off, for waveforms and coverage only.
  logic [TermWidth-1:0] unused_lost;
  assign unused_lost = s4_q.significand & ~({TermWidth{1'b1}} << s4_q.distance);

endmodule
