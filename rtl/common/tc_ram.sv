// A RAM with one write port and one read port. FPGA tools make block RAM of it, and an ASIC flow
// replaces this one module with a macro.
//
// A word is cut into lanes, which are written apart. read_data_o shows a word from the cycle after
// read_i, and holds it until the next read. No user looks at a lane that it read in the cycle of
// writing it, so a macro may give anything then.
module tc_ram #(
    parameter int Width = 32,
    parameter int Depth = 512,
    parameter int LaneWidth = Width
) (
    input logic clk_i,

    input logic [Width/LaneWidth-1:0] write_i,          // one bit for each lane
    input logic [  $clog2(Depth)-1:0] write_address_i,
    input logic [          Width-1:0] write_data_i,

    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [        Width-1:0] read_data_o
);

  for (genvar lane = 0; lane < Width / LaneWidth; lane++) begin : gen_lane
    // no_rw_check spares the logic that would order a read and a write of one address.
    (* no_rw_check *) logic [LaneWidth-1:0] words[Depth];
    logic [LaneWidth-1:0] read_q;

    always_ff @(posedge clk_i) begin
      if (write_i[lane]) words[write_address_i] <= write_data_i[lane*LaneWidth+:LaneWidth];
      if (read_i) read_q <= words[read_address_i];
    end

    assign read_data_o[lane*LaneWidth+:LaneWidth] = read_q;
  end

endmodule
