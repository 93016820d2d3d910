// Collects a block from memory, MemRows rows at a time (tc_transpose_pkg). A beat is in `parts_o`
// from the next cycle and a relay.

module tc_gather
  import tc_pkg::*;
  import tc_warp_pkg::*;
  import tc_transpose_pkg::*;
#(
    parameter int Cores   = 2,
    parameter int MemRows = 8
) (
    input logic clk_i,

    input logic                   valid_i,
    input logic                   take_i,
    input swizzle_e               swizzle_i,
    input logic     [        2:0] row_i,      // the first of these
    input row_t     [MemRows-1:0] data_i,

    output halfwarp_t [1:0] parts_o
);

  localparam beats_t Beats = find_beats(MemRows);
  localparam banks_t Bank = find_banks(MemRows);
  localparam int BankBits = $clog2(8 * MemRows);

  logic [8*MemRows-1:0][15:0] crossed, banks;
  logic [63:0] cells;
  logic taken;

  tc_crossbar #(
      .MemRows(MemRows),
      .ToBanks(1'b1)
  ) u_crossbar (
      .valid_i,
      .swizzle_i,
      .twist_i(twist_of(MemRows, swizzle_i, row_i)),
      .data_i,
      .data_o (crossed)
  );

  tc_delay #(
      .Width ($bits({taken, cells})),
      .Cycles(relay(Cores))
  ) u_cells_relay (
      .clk_i,
      .enable_i(1'b1),
      .data_i  ({take_i, Beats[swizzle_i][row_i]}),
      .data_o  ({taken, cells})
  );

  tc_delay #(
      .Width ($bits(banks)),
      .Cycles(relay(Cores))
  ) u_banks_relay (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (crossed),
      .data_o  (banks)
  );

  logic [63:0][15:0] block_q;

  always_ff @(posedge clk_i) begin
    if (taken) for (int i = 0; i < 64; i++) if (cells[i]) block_q[i] <= banks[BankBits'(Bank[i])];
  end

  assign parts_o = block_q;

endmodule
