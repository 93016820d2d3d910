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

  localparam int Leftmost = 1 << $clog2(Terms);

  // A binary tree, in which node n adds nodes 2n and 2n + 1. A negative term owes a 1, which makes
  // it two's complement. Each adder's carry input pays what its right side owes, and it hands up
  // what its left side owes. The last term is the leftmost leaf, so the root owes nothing.
  for (genvar n = 2 * Terms - 1; n > 0; n--) begin : gen_tree
    logic [Width-1:0] sum;
    logic owed;
    if (n >= Terms) begin : gen_leaf
      assign sum  = terms_i[(n+2*Terms-1-Leftmost)%Terms];
      assign owed = sum[Width-1];
    end else begin : gen_adder
      // Written as one addition, so that it takes one carry chain: on an FPGA that is half the
      // size of a carry-save adder.
      logic carry;
      assign carry = gen_tree[2*n+1].owed;
      assign owed  = gen_tree[2*n].owed;
      assign sum   = Width'(({gen_tree[2*n].sum, 1'b1} + {gen_tree[2*n+1].sum, carry}) >> 1);
    end
  end

  logic unused_owed;
  assign unused_owed = gen_tree[1].owed;

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      sum_o <= gen_tree[1].sum;
      tag_o <= tag_i;
    end
  end

endmodule
