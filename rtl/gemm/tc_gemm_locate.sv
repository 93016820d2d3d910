// Finds a place in a matrix: address + line * stride + offset, in chunks and without overflow.
//
// It takes its inputs at start_i, and then one bit of `line` a cycle, so it needs no multiplier.
// done_o is low from the next cycle until place_o is right.
module tc_gemm_locate
  import tc_gemm_pkg::*;
(
    input  logic           clk_i,
    input  logic           start_i,
    input  chunks_t        address_i,
    input  chunks_t        stride_i,
    input  extent_t        line_i,
    input  extent_t        offset_i,
    output logic           done_o,
    output logic    [44:0] place_o
);

  extent_t line_q;
  logic [42:0] stride_q;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      place_o  <= 45'(address_i) + 45'(offset_i);
      stride_q <= 43'(stride_i);
      line_q   <= line_i;
    end else begin
      if (line_q[0]) place_o <= place_o + 45'(stride_q);
      stride_q <= stride_q << 1;
      line_q   <= line_q >> 1;
    end
  end

  assign done_o = line_q == '0;

endmodule
