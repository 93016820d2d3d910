// The two banks of sums. A word is one tile, with a lane for each dot unit, so the core reads a word
// and writes a word in every cycle. C comes into the other bank, and D leaves it, one element at a
// time: that serves either layout, and needs only 32 wires across the chip.
//
// The RAMs lie all over a chip, so each of their inputs has a register to itself.
module tc_gemm_sums
  import tc_gemm_pkg::*;
#(
    parameter int BlockRows = 128,
    parameter int BlockColumns = 256
) (
    input logic clk_i,

    input  step_t              read_i,    // a cycle before AtSumRead
    input  logic               zero_i,    // with it: the sums start from nothing
    output logic  [15:0][31:0] addend_o,  // at AtAddend
    input  step_t              write_i,   // at AtResult
    input  logic  [15:0][31:0] result_i,

    input logic         load_i,
    input pick_t        load_place_i,
    input logic  [31:0] load_data_i,

    input  pick_t        pick_i,
    output logic  [31:0] picked_o  // five cycles later
);

  localparam int RowBits = $clog2(BlockRows / 4);
  localparam int ColumnBits = $clog2(BlockColumns / 4);
  typedef logic [RowBits+ColumnBits-1:0] address_t;

  function automatic address_t address(tile_t row, tile_t column);
    return address_t'(row) << ColumnBits | address_t'(column);
  endfunction

  function automatic logic [15:0] lane_of(logic [1:0] row, logic [1:0] column);
    return 16'd1 << {row, column};
  endfunction

  logic [1:0][15:0][31:0] tile;
  logic [1:0][15:0] picked_lanes;  // beside `tile`
  logic [1:0] wanted;  // the bank whose `tile` is the core's addend
  logic unused_fields;

  assign unused_fields = ^{read_i, write_i};

  for (genvar bank = 0; bank < 2; bank++) begin : gen_bank
    logic core_reads, core_writes;
    logic [1:0] wanted_q;
    logic [1:0][15:0] picked_q;
    logic [15:0] write_q;
    address_t read_address_q, write_address_q;
    logic [15:0][31:0] write_data_q;

    assign core_reads  = read_i.valid && read_i.bank == 1'(bank);
    assign core_writes = write_i.valid && write_i.bank == 1'(bank);

    always_ff @(posedge clk_i) begin
      if (core_reads) read_address_q <= address(read_i.row, read_i.column);
      else read_address_q <= address(pick_i.row[8:2], pick_i.column[8:2]);
      wanted_q <= {wanted_q[0], core_reads && !zero_i};
      picked_q[0] <= pick_i.bank == 1'(bank) ? lane_of(pick_i.row[1:0], pick_i.column[1:0]) : '0;
      picked_q[1] <= picked_q[0];

      if (core_writes) begin
        write_q <= '1;
        write_address_q <= address(write_i.row, write_i.column);
        write_data_q <= result_i;
      end else begin
        write_q <= load_i && load_place_i.bank == 1'(bank) ? lane_of(
            load_place_i.row[1:0], load_place_i.column[1:0]
        ) : '0;
        write_address_q <= address(load_place_i.row[8:2], load_place_i.column[8:2]);
        write_data_q <= {16{load_data_i}};
      end
    end

    tc_ram #(
        .Width    (512),
        .Depth    (BlockRows * BlockColumns / 16),
        .LaneWidth(32)
    ) u_ram (
        .clk_i,
        .write_i        (write_q),
        .write_address_i(write_address_q),
        .write_data_i   (write_data_q),
        .read_i         (1'b1),
        .read_address_i (read_address_q),
        .read_data_o    (tile[bank])
    );

    assign wanted[bank] = wanted_q[1];
    assign picked_lanes[bank] = picked_q[1];
  end

  // All lanes but the picked one give zeros, so ORs gather it: in its row, and then among the rows.
  logic [15:0][31:0] lane_q;
  logic [ 3:0][31:0] row_q;

  always_ff @(posedge clk_i) begin
    for (int lane = 0; lane < 16; lane++) begin
      addend_o[lane] <= {32{wanted[0]}} & tile[0][lane] | {32{wanted[1]}} & tile[1][lane];
      lane_q[lane] <= {32{picked_lanes[0][lane]}} & tile[0][lane] |
          {32{picked_lanes[1][lane]}} & tile[1][lane];
    end
    for (int row = 0; row < 4; row++) begin
      row_q[row] <= lane_q[4*row] | lane_q[4*row+1] | lane_q[4*row+2] | lane_q[4*row+3];
    end
    picked_o <= row_q[0] | row_q[1] | row_q[2] | row_q[3];
  end

endmodule
