// A RAM with one write port and one read port. FPGA tools make block RAM of it, and an ASIC flow
// replaces this one module with a macro. It is written in Verilog-2005, so that `make verilog` can
// copy it as it is.
//
// A word is cut into lanes, which are written apart. read_data_o shows a word from the cycle after
// read_i, and holds it until the next read. No user looks at a lane that it read in the cycle of
// writing it, so a macro may give anything then.
module tc_ram #(
    parameter integer Width = 32,
    parameter integer Depth = 512,
    parameter integer LaneWidth = Width
) (
    input wire clk_i,

    input wire [Width/LaneWidth-1:0] write_i,          // one bit for each lane
    input wire [  $clog2(Depth)-1:0] write_address_i,
    input wire [          Width-1:0] write_data_i,

    input  wire                     read_i,
    input  wire [$clog2(Depth)-1:0] read_address_i,
    output wire [        Width-1:0] read_data_o
);

  genvar lane;
  generate
    for (lane = 0; lane < Width / LaneWidth; lane = lane + 1) begin : gen_lane
      // no_rw_check spares the logic that would order a read and a write of one address.
      // verilog_lint: waive unpacked-dimensions-range-ordering
      (* no_rw_check *)reg [LaneWidth-1:0] words  [0:Depth-1];
      reg [LaneWidth-1:0] read_q;

      always @(posedge clk_i) begin
        if (write_i[lane]) words[write_address_i] <= write_data_i[lane*LaneWidth+:LaneWidth];
        if (read_i) read_q <= words[read_address_i];
      end

      assign read_data_o[lane*LaneWidth+:LaneWidth] = read_q;
    end
  endgenerate

endmodule
