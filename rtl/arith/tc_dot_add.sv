// Stages 6 and 7 of the dot unit: the exact sum of the aligned terms, then its sign and magnitude.
// Outputs follow inputs by 2 cycles.
module tc_dot_add
  import tc_arith_pkg::*;
#(
    parameter  int Products  = 4,
    parameter  int FracBits  = 23,
    localparam int TermWidth = term_width(FracBits),
    localparam int SumWidth  = sum_width(Products, FracBits)
) (
    input  logic                clk_i,
    input  logic [ TermWidth:0] terms_i    [Products+1],  // ones' complement
    input  tag_t                tag_i,
    output logic [SumWidth-2:0] magnitude_o,
    output tag_t                tag_o
);

  typedef logic [SumWidth-1:0] sum_t;

  // Written as one addition, so that it takes one carry chain.
  function automatic sum_t add(sum_t x, sum_t y, logic carry);
    return SumWidth'(({x, 1'b1} + {y, carry}) >> 1);
  endfunction

  // Stage 6: a binary tree, in which node n adds nodes 2n and 2n + 1. It has one adder for each
  // product, and that adder's carry input turns the product into two's complement.

  localparam int Terms = Products + 1;

  for (genvar n = 2 * Terms - 1; n > 0; n--) begin : gen_tree
    sum_t sum;
    if (n >= Terms) begin : gen_leaf
      assign sum = SumWidth'(signed'(terms_i[n-Terms]));
    end else begin : gen_adder
      assign sum = add(gen_tree[2*n].sum, gen_tree[2*n+1].sum, terms_i[n-1][TermWidth]);
    end
  end

  sum_t s6_sum_q;
  tag_t s6_tag_q;

  always_ff @(posedge clk_i) begin
    s6_sum_q <= gen_tree[1].sum;
    s6_tag_q <= tag_i;
  end

  // Stage 7: the absolute value.

  logic flip;
  assign flip = s6_sum_q[SumWidth-1];

  always_ff @(posedge clk_i) begin
    magnitude_o <= (s6_sum_q[SumWidth-2:0] ^ {(SumWidth - 1) {flip}}) + (SumWidth - 1)'(flip);
    tag_o <= s6_tag_q;
    tag_o.negative <= s6_tag_q.negative ^ flip;
  end

endmodule
