// Shows the halves of a register as rows of memory, MemRows at a time. Several rows follow the
// inputs at once; a single one follows them in the cycle after `advance_i`.

module tc_scatter
  import tc_pkg::*;
  import tc_warp_pkg::*;
  import tc_layout_pkg::*;
  import tc_skew_pkg::*;
#(
    parameter int MemRows = 8
) (
    /* verilator lint_off UNUSEDSIGNAL */  // by a wider port
    input logic clk_i,
    input logic advance_i,

    input  logic     [        2:0] row_i,      // the first of these
    /* verilator lint_on UNUSEDSIGNAL */
    input  swizzle_e               swizzle_i,
    input  half_t    [        1:0] halves_i,
    output row_t     [MemRows-1:0] data_o
);

  if (MemRows == BlockRows) begin : gen_block
    assign data_o = to_memory(swizzle_i, halves_i);
  end else if (MemRows > 1) begin : gen_rows
    row_t [BlockRows/MemRows-1:0][MemRows-1:0] beats;
    assign beats  = to_memory(swizzle_i, halves_i);
    assign data_o = beats[row_i[2:$clog2(MemRows)]];
  end else begin : gen_row
    /* verilator lint_off UNUSEDSIGNAL */  // `halfword` is for the way back
    route_t route;
    /* verilator lint_on UNUSEDSIGNAL */
    logic [7:0][7:0][15:0] block;  // [line][column]
    logic [7:0][7:0][15:0] banks;  // [bank][line]
    logic [7:0][15:0] picked_q;
    logic [7:0][2:0] bank_q;

    assign route = Routes[swizzle_i][row_i];
    assign block = halves_i;

    for (genvar line = 0; line < 8; line++) begin : gen_line
      for (genvar column = 0; column < 8; column++) begin : gen_column
        localparam logic [2:0] Bank = bank(3'(line), 3'(column));
        assign banks[Bank][line] = block[line][column];
      end
    end

    always_ff @(posedge clk_i) begin
      if (advance_i) begin
        for (int b = 0; b < 8; b++) picked_q[b] <= banks[b][route.line[b]];
        bank_q <= route.bank;
      end
    end

    always_comb for (int x = 0; x < 8; x++) data_o[0][16*x+:16] = picked_q[bank_q[x]];
  end

endmodule
