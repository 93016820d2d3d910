// The two slots of one operand, A or B. Its side is the direction that is not k: A's rows, or B's
// columns.
//
// A word of the RAM is one tile, kept as memory has it: four elements of each of four lines. A tile
// whose lines run across k is transposed as it leaves. Elements beyond K, which are whatever lay
// beside the matrix, become zeros. Those beyond M or N reach only sums that are never stored.
//
// tile_o follows the address by two cycles, and within_k_i by one.
module tc_gemm_operands
  import tc_gemm_pkg::*;
#(
    parameter int Side = 128,
    parameter int SliceDepth = 32,
    parameter int PieceWidth = 64  // 32 or 64
) (
    input logic clk_i,
    input logic along_k_i, // the operand's lines run along k

    input logic                    write_i,
    input place_t                  place_i,
    input logic   [PieceWidth-1:0] data_i,

    input  logic                   read_i,
    input  logic                   slot_i,
    input  tile_t                  side_i,
    input  tile_t                  k_i,
    input  logic  [3:0]            within_k_i,
    output logic  [3:0][3:0][15:0] tile_o       // [side][k]
);

  localparam int SideBits = $clog2(Side / 4);
  localparam int DepthBits = $clog2(SliceDepth / 4);
  localparam int Lanes = 256 / PieceWidth;

  tile_t write_side, write_k;
  logic [3:0] element;  // the piece's first, within its tile
  logic [3:0][3:0][15:0] stored;  // [line][position]
  logic unused_bits;

  assign write_side = along_k_i ? place_i.line[8:2] : place_i.position[8:2];
  assign write_k = along_k_i ? place_i.position[8:2] : place_i.line[8:2];
  assign element = {place_i.line[1:0], place_i.position[1:0]};
  assign unused_bits = ^{place_i, write_side, write_k, side_i, k_i};

  tc_ram #(
      .Width    (256),
      .Depth    (2 << SideBits << DepthBits),
      .LaneWidth(PieceWidth)
  ) u_ram (
      .clk_i,
      .write_i        (write_i ? Lanes'(1) << (element >> $clog2(PieceWidth / 16)) : '0),
      .write_address_i({place_i.buffer, write_side[SideBits-1:0], write_k[DepthBits-1:0]}),
      .write_data_i   ({Lanes{data_i}}),
      .read_i,
      .read_address_i ({slot_i, side_i[SideBits-1:0], k_i[DepthBits-1:0]}),
      .read_data_o    (stored)
  );

  always_ff @(posedge clk_i) begin
    for (int side = 0; side < 4; side++) begin
      for (int k = 0; k < 4; k++) begin
        tile_o[side][k] <= !within_k_i[k] ? '0 : along_k_i ? stored[side][k] : stored[k][side];
      end
    end
  end

endmodule
