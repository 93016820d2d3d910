// Turns a slice into steps, one a cycle. A pass adds the same four k to every tile of the block,
// along its rows, and the passes follow k. So each sum meets its products in the V100's order.
//
// A pass starts no sooner than TileInterval cycles after the one before it. That delays only blocks
// of fewer tiles, and is all that keeps a sum from being read before it is written.

module tc_gemm_sequencer
  import tc_gemm_pkg::*;
(
    input logic clk_i,
    input logic run_i,

    input  slice_t       slice_i,
    input  logic   [1:0] summing_i,  // the banks that are ready for steps
    output logic         used_o,     // the slice's last step leaves now

    output step_t step_o,
    output logic  starved_o  // there is no slice to work on
);

  slice_t slice_q;
  tile_t row_q, column_q, k_q;
  interval_t wait_q;  // until the next pass may start
  logic in_pass_q, go, ends_row, ends_pass, last_pass;

  assign go = slice_q.valid && (in_pass_q || wait_q == '0);
  assign ends_row = column_q == slice_q.last_column;
  assign ends_pass = ends_row && row_q == slice_q.last_row;
  assign last_pass = k_q == slice_q.last_k[8:2];
  assign used_o = go && ends_pass && last_pass;
  assign starved_o = !slice_q.valid;

  always_ff @(posedge clk_i) begin
    if (!slice_q.valid) begin
      slice_q <= slice_i;
      slice_q.valid <= slice_i.valid && summing_i[slice_i.bank];
      {row_q, column_q, k_q, in_pass_q} <= '0;
    end else if (go) begin
      column_q  <= ends_row ? '0 : column_q + 1'b1;
      in_pass_q <= !ends_pass;
      if (ends_row) row_q <= ends_pass ? '0 : row_q + 1'b1;
      if (ends_pass) k_q <= k_q + 1'b1;
      if (used_o) slice_q.valid <= 1'b0;
    end

    if (go && !in_pass_q) wait_q <= interval_t'(TileInterval - 1);
    else if (wait_q != '0) wait_q <= wait_q - 1'b1;

    if (!run_i) {slice_q.valid, wait_q} <= '0;
  end

  assign step_o = '{
          valid: go,
          slot: slice_q.slot,
          bank: slice_q.bank,
          first: slice_q.first && k_q == '0,
          last: slice_q.last && last_pass && ends_pass,
          within_k: last_pass ? 4'b1111 >> ~slice_q.last_k[1:0] : 4'b1111,
          row: row_q,
          column: column_q,
          k: k_q
      };

endmodule
