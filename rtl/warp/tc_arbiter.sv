// Picks one request, in the same cycle. The last winner stays first in line until `advance_i`
// sends it to the back: tie that high for round robin, or low to stay with one requester.

`include "tc_assert.svh"

module tc_arbiter #(
    parameter  int Count = 4,
    localparam int Bits  = tc_pkg::index_bits(Count)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [Count-1:0] request_i,
    input  logic             advance_i,
    output logic [Count-1:0] grant_o,
    output logic [ Bits-1:0] index_o
);

  logic [Count-1:0] front_q;  // those at or after the head of the line
  logic [Count-1:0] candidates, after;

  assign candidates = |(request_i & front_q) ? request_i & front_q : request_i;

  // `after` marks all that come after the lowest candidate.
  always_comb begin
    after   = '0;
    index_o = '0;
    for (int i = Count - 1; i >= 0; i--) begin
      after |= candidates << (i + 1);
      if (candidates[i]) index_o = Bits'(i);
    end
  end

  assign grant_o = candidates & ~after;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) front_q <= '1;
    else if (|request_i) front_q <= advance_i ? after : after | grant_o;
  end

  `TC_ASSERT(grants_one_request, grant_o == (Count'(|request_i) << index_o & request_i))

endmodule
