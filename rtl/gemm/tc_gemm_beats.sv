// AXI's write data channel. It packs elements into beats, lowest address first, one a cycle. What
// only fills a chunk gets no strobe, and zeros for data.
module tc_gemm_beats
  import tc_gemm_pkg::*;
#(
    parameter int DataWidth = 64
) (
    input logic clk_i,
    input logic rst_ni,
    input logic fp32_i,

    input  logic     element_valid_i,
    output logic     element_ready_o,
    input  element_t element_i,

    output logic                   wvalid_o,
    input  logic                   wready_i,
    output logic [  DataWidth-1:0] wdata_o,
    output logic [DataWidth/8-1:0] wstrb_o,
    output logic                   wlast_o
);

  localparam int Halves = DataWidth / 16;

  // The 16-bit halves of the beat that the next element fills. FP32 fills two.
  logic [$clog2(Halves)-1:0] low_q, high;
  logic take;

  assign high = low_q | $bits(high)'(fp32_i);
  assign element_ready_o = !wvalid_o || wready_i;
  assign take = element_valid_i && element_ready_o;

  always_ff @(posedge clk_i) begin
    if (wready_i) wvalid_o <= 1'b0;
    if (take) begin
      for (int half = 0; half < Halves; half++) begin
        if (half == int'(low_q) || half == int'(high)) begin
          wdata_o[16*half+:16] <= element_i.wanted ? element_i.bits[16*(half%2)+:16] : '0;
          wstrb_o[2*half+:2]   <= {2{element_i.wanted}};
        end
      end
      low_q <= high + 1'b1;
      wvalid_o <= high == '1;
      wlast_o <= element_i.last;
    end
    if (!rst_ni) {wvalid_o, low_q} <= '0;
  end

endmodule
