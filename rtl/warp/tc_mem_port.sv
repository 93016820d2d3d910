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

    output logic  empty_o,
    output logic  free_o,   // from the next cycle, so that these may change it:
    input  logic  write_i,
    input  rows_t rows_i,
    input  logic  start_i,  // offer it from the next cycle

    // A store's data, in the cycle after its register was read.
    input logic     [1:0] take_i,     // which of these halves
    input swizzle_e       swizzle_i,
    input half_t    [1:0] halves_i,

    output logic                    valid_o,
    input  logic                    ready_i,
    output logic                    write_o,
    output row_addr_t [MemRows-1:0] addr_o,
    output row_t      [MemRows-1:0] data_o
);

  rows_t rows_q;
  swizzle_e swizzle_q;
  half_t [1:0] halves_q;
  logic [2:0] row_q;  // the first row on offer
  logic valid_q, write_q, ready, last;
  row_addr_t [MemRows-1:0] addr;

  assign last = row_q == 3'(BlockRows - MemRows);
  assign free_o = !valid_q || (ready && last);
  assign empty_o = !valid_q && !valid_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= 1'b0;
    else if (free_o) valid_q <= start_i;
  end

  // A store's rows are set when its register is read, and then wait a cycle for the data.
  always_ff @(posedge clk_i) begin
    if (free_o && take_i == '0) begin
      write_q <= write_i;
      rows_q  <= rows_i;
      row_q   <= '0;
    end else if (valid_q && ready) begin
      row_q <= row_q + 3'(MemRows);
      if (MemRows > 1 || row_q[0]) begin
        rows_q.address <= rows_q.address + (rows_q.pair_step << $clog2((MemRows + 1) / 2));
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (take_i[1]) swizzle_q <= swizzle_i;
    for (int h = 0; h < 2; h++) if (take_i[h]) halves_q[h] <= halves_i[h];
  end

  always_comb begin
    automatic row_addr_t pair = rows_q.address;
    for (int r = 0; r < MemRows; r++) begin
      addr[r] = pair + (r % 2 == 1 || row_q[0] ? rows_q.odd_step : '0);
      if (r % 2 == 1) pair += rows_q.pair_step;
    end
  end

  tc_scatter #(
      .MemRows(MemRows)
  ) u_scatter (
      .clk_i,
      .advance_i(ready),
      .row_i(row_q),
      .swizzle_i(swizzle_q),
      .halves_i(halves_q),
      .data_o
  );

  if (MemRows > 1) begin : gen_direct
    assign {valid_o, write_o, addr_o} = {valid_q, write_q, addr};
    assign ready = ready_i;
  end else begin : gen_staged
    // A single row's data takes a cycle, so the request goes beside it.
    always_ff @(posedge clk_i) begin
      if (ready) {valid_o, write_o, addr_o} <= {valid_q, write_q, addr};
      if (!rst_ni) valid_o <= 1'b0;
    end

    assign ready = !valid_o || ready_i;
  end

  `TC_ASSERT(offer_is_kept, free_o || !(start_i || take_i != '0))
  `TC_COVER(memory_pushes_back, valid_o && !ready_i)

endmodule
