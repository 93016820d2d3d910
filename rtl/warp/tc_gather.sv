// Collects eight rows from memory, MemRows at a time, and shows them as the halves of a register.
// They are in `halves_o` from the next cycle, or if they come singly, from the one after that.

module tc_gather
  import tc_pkg::*;
  import tc_warp_pkg::*;
  import tc_layout_pkg::*;
  import tc_skew_pkg::*;
#(
    parameter int MemRows = 8
) (
    input logic clk_i,

    input logic                   take_i,
    input swizzle_e               swizzle_i,
    input logic     [        2:0] row_i,      // the first of these
    input row_t     [MemRows-1:0] data_i,

    output half_t [1:0] halves_o
);

  if (MemRows > 1) begin : gen_block
    row_t [BlockRows-1:0] rows_q;
    swizzle_e swizzle_q;

    always_ff @(posedge clk_i) begin
      if (take_i) swizzle_q <= swizzle_i;
      for (int r = 0; r < BlockRows; r += MemRows) begin
        if (take_i && row_i == 3'(r)) rows_q[r+:MemRows] <= data_i;
      end
    end

    assign halves_o = to_register(swizzle_q, rows_q);
  end else begin : gen_row
    /* verilator lint_off UNUSEDSIGNAL */  // `bank` is for the way back
    route_t route;
    /* verilator lint_on UNUSEDSIGNAL */
    logic [7:0][15:0] row, banks_q;
    logic [7:0][2:0] line_q;
    logic taken_q;
    logic [7:0][7:0][15:0] block_q;  // [line][column]

    assign route = Routes[swizzle_i][row_i];
    assign row   = data_i;

    always_ff @(posedge clk_i) begin
      taken_q <= take_i;
      line_q  <= route.line;
      for (int b = 0; b < 8; b++) banks_q[b] <= row[route.halfword[b]];
    end

    for (genvar line = 0; line < 8; line++) begin : gen_line
      for (genvar column = 0; column < 8; column++) begin : gen_column
        localparam logic [2:0] Bank = bank(3'(line), 3'(column));
        always_ff @(posedge clk_i) begin
          if (taken_q && line_q[Bank] == 3'(line)) block_q[line][column] <= banks_q[Bank];
        end
      end
    end

    assign halves_o = block_q;
  end

endmodule
