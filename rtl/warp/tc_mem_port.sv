// Holds one transfer of eight rows, and offers it to memory MemRows at a time.

`include "tc_assert.svh"

module tc_mem_port
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int MemRows = 8
) (
    input logic clk_i,
    input logic rst_ni,

    output logic  free_o,   // from the next cycle, so that these may change it:
    input  logic  write_i,
    input  rows_t rows_i,
    input  logic  start_i,  // offer it from the next cycle

    // A store's data, in the cycle after its register was read.
    input logic     [1:0] take_i,     // the odd and the even words
    input swizzle_e       swizzle_i,
    input logic           upper_i,
    input reg_t           rdata_i,

    output logic                    valid_o,
    input  logic                    ready_i,
    output logic                    write_o,
    output row_addr_t [MemRows-1:0] addr_o,
    output row_t      [MemRows-1:0] data_o
);

  rows_t rows_q;
  reg_t data_q;
  logic [2:0] row_q;  // the first row on offer
  logic last;

  assign last   = row_q == 3'(BlockRows - MemRows);
  assign free_o = !valid_o || (ready_i && last);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_o <= 1'b0;
    else if (free_o) valid_o <= start_i;
  end

  // A store's rows are set when its register is read, and then wait a cycle for the data.
  always_ff @(posedge clk_i) begin
    if (free_o && take_i == '0) begin
      write_o <= write_i;
      rows_q  <= rows_i;
      row_q   <= '0;
    end else if (valid_o && ready_i) begin
      row_q <= row_q + 3'(MemRows);
      if (MemRows > 1 || row_q[0]) begin
        rows_q.address <= rows_q.address + (rows_q.pair_step << $clog2((MemRows + 1) / 2));
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (take_i != '0) begin
      automatic reg_t words = tc_layout_pkg::to_memory(swizzle_i, upper_i, rdata_i);
      for (int w = 0; w < Lanes; w++) if (take_i[w%2]) data_q[w] <= words[w];
    end
  end

  always_comb begin
    automatic row_addr_t pair = rows_q.address;
    for (int r = 0; r < MemRows; r++) begin
      addr_o[r] = pair + (r % 2 == 1 || row_q[0] ? rows_q.odd_step : '0);
      if (r % 2 == 1) pair += rows_q.pair_step;
    end
  end

  if (MemRows == BlockRows) begin : gen_whole
    assign data_o = data_q;
  end else begin : gen_part
    row_t [BlockRows/MemRows-1:0][MemRows-1:0] beats;
    assign beats  = data_q;
    assign data_o = beats[row_q[2:$clog2(MemRows)]];
  end

  `TC_ASSERT(offer_is_kept, free_o || !(start_i || take_i != '0))
  `TC_COVER(memory_pushes_back, valid_o && !ready_i)

endmodule
