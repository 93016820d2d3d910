// Cuts each block's A and B into slices along k, and asks for a slice whenever a slot is free: A's
// part, then B's. A slice goes to the sequencer once the last piece of B has arrived, and its slot
// is free again when the sequencer has finished with it.
module tc_gemm_slices
  import tc_gemm_pkg::*;
#(
    parameter int SliceDepth = 32
) (
    input logic clk_i,
    input logic run_i,

    input extent_t k_i,
    input matrix_t a_i,
    input matrix_t b_i,

    input  block_t block_i,
    output logic   fetched_o, // all of that block's slices have been asked for

    output transfer_t transfer_o,
    input  logic      transfer_ready_i,
    input  event_t    arrived_i,

    output slice_t slice_o,
    input  logic   used_i
);

  // The stretch of k that is asked for next.
  extent_t first_q, left_q;
  span_t depth;
  logic last, b_next_q, taken;

  slice_t [1:0] slices_q;
  logic   [1:0] claimed_q;
  logic fill_turn_q, use_turn_q;

  assign last  = left_q <= extent_t'(SliceDepth);
  assign depth = '{first: first_q, length: last ? length_t'(left_q) : length_t'(SliceDepth)};

  always_comb begin
    transfer_o.valid  = block_i.valid && (b_next_q || !claimed_q[fill_turn_q]);
    transfer_o.buffer = fill_turn_q;
    transfer_o.name   = b_next_q ? MatrixB : MatrixA;
    transfer_o.matrix = b_next_q ? b_i : a_i;
    transfer_o.window = b_next_q ? {depth, block_i.window.columns} : {block_i.window.rows, depth};
  end

  assign taken = transfer_o.valid && transfer_ready_i;
  assign fetched_o = taken && b_next_q && last;
  assign slice_o = slices_q[use_turn_q];

  function automatic tile_t last_tile(length_t length);
    return tile_t'((length - 1'b1) >> 2);
  endfunction

  always_ff @(posedge clk_i) begin
    if (taken) b_next_q <= !b_next_q;
    if (taken && !b_next_q) begin
      claimed_q[fill_turn_q] <= 1'b1;
      slices_q[fill_turn_q] <= '{
          valid: 1'b0,
          slot: fill_turn_q,
          bank: block_i.bank,
          first: first_q == '0,
          last: last,
          last_row: last_tile(block_i.window.rows.length),
          last_column: last_tile(block_i.window.columns.length),
          last_k: index_t'(depth.length - 1'b1)
      };
    end
    if (taken && b_next_q) begin
      fill_turn_q <= !fill_turn_q;
      first_q <= last ? '0 : first_q + extent_t'(SliceDepth);
      left_q <= last ? k_i : left_q - extent_t'(SliceDepth);
    end

    if (arrived_i.valid) slices_q[arrived_i.which].valid <= 1'b1;
    if (used_i) begin
      slices_q[use_turn_q].valid <= 1'b0;
      claimed_q[use_turn_q] <= 1'b0;
      use_turn_q <= !use_turn_q;
    end

    if (!run_i) begin
      {first_q, left_q} <= {16'd0, k_i};
      {b_next_q, claimed_q, fill_turn_q, use_turn_q, slices_q[0].valid, slices_q[1].valid} <= '0;
    end
  end

endmodule
