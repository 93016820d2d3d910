// A first-in first-out queue. An entry can be popped from the cycle after its push.

`include "tc_assert.svh"

module tc_fifo #(
    parameter int Width = 8,
    parameter int Depth = 16  // a power of two
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic             push_i,
    input  logic [Width-1:0] data_i,
    output logic             full_o,

    input  logic             pop_i,
    output logic [Width-1:0] data_o,
    output logic             empty_o
);

  localparam int Bits = $clog2(Depth);

  if (Depth < 2 || Depth != 1 << Bits) begin : gen_bad_depth
    $fatal(1, "tc_fifo: Depth must be a power of two, 2 or more");
  end

  logic [Width-1:0] entries_q[Depth];
  logic [Bits:0] head_q, tail_q;  // the extra bit tells full from empty

  assign empty_o = head_q == tail_q;
  assign full_o  = head_q == (tail_q ^ (Bits + 1)'(Depth));
  assign data_o  = entries_q[head_q[Bits-1:0]];

  always_ff @(posedge clk_i) begin
    if (push_i) entries_q[tail_q[Bits-1:0]] <= data_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q <= '0;
      tail_q <= '0;
    end else begin
      if (push_i) tail_q <= tail_q + 1'b1;
      if (pop_i) head_q <= head_q + 1'b1;
    end
  end

  `TC_ASSERT(never_overflows, !(push_i && full_o))
  `TC_ASSERT(never_underflows, !(pop_i && empty_o))

endmodule
