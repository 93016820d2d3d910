// Stage 6 of the dot unit: the exact sum of the aligned terms. Outputs follow inputs by 1 cycle.
module tc_dot_add
  import tc_arith_pkg::*;
#(
    parameter int Terms = 5,
    parameter int Width = 29
) (
    input  logic             clk_i,
    input  logic             valid_i,
    input  logic [Width-1:0] terms_i[Terms],  // ones' complement; the last is never negative
    input  tag_t             tag_i,
    output logic [Width-1:0] sum_o,           // two's complement
    output tag_t             tag_o
);

  // A binary tree, in which node n adds nodes 2n and 2n + 1. It has one adder for each term that
  // may be negative, and that adder's carry input turns the term into two's complement.
  for (genvar n = 2 * Terms - 1; n > 0; n--) begin : gen_tree
    logic [Width-1:0] sum;
    if (n >= Terms) begin : gen_leaf
      assign sum = terms_i[n-Terms];
    end else begin : gen_adder
      // Written as one addition, so that it takes one carry chain: on an FPGA that is half the
      // size of a carry-save adder.
      logic carry;
      assign carry = terms_i[n-1][Width-1];
      assign sum   = Width'(({gen_tree[2*n].sum, 1'b1} + {gen_tree[2*n+1].sum, carry}) >> 1);
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      sum_o <= gen_tree[1].sum;
      tag_o <= tag_i;
    end
  end

endmodule
