// Cuts D into blocks, down its rows first, and leads each through a bank:
//
//   Free -> WantsC -> LoadingC -> Summing -> WantsStore -> Storing -> Free
//
// Without C, a block starts at Summing. Blocks take the two banks in turn, so one is summed while
// the other leaves and its successor's C arrives. Each stage keeps its own turn.

module tc_gemm_blocks
  import tc_gemm_pkg::*;
#(
    parameter int BlockRows = 128,
    parameter int BlockColumns = 256
) (
    input logic clk_i,
    input logic run_i,

    input extent_t m_i,
    input extent_t n_i,
    input logic    has_c_i,

    output block_t       fetch_o,      // needs its slices
    input  logic         fetched_i,
    output block_t       load_o,       // needs its C
    input  logic         loading_i,
    input  event_t       loaded_i,
    output logic   [1:0] summing_o,    // for each bank
    input  event_t       summed_i,
    output block_t       store_o,      // is complete
    input  logic         storing_i,
    input  event_t       stored_i,
    output logic         sum_waits_o,  // the next block to be summed has no bank, or there is none
    output logic         done_o
);

  typedef enum logic [2:0] {
    Free,
    WantsC,
    LoadingC,
    Summing,
    WantsStore,
    Storing
  } state_e;

  // The length of the next block, when `left` remain. The last two share what is left about evenly,
  // in whole chunks: a sliver would be summed too soon to hide its neighbour's store.
  function automatic length_t cut(extent_t left, int most);
    if (left >= extent_t'(2 * most)) return length_t'(most);
    if (left > extent_t'(most)) return (left[10:1] + 10'd7) & ~10'd7;
    return length_t'(left);
  endfunction

  // The next block. Its lengths follow what is left a cycle later, when `settled_q` is set.
  window_t next_q;
  extent_t rows_left_q, columns_left_q;
  logic settled_q, more_q, place;

  state_e [1:0] state_q;
  window_t [1:0] window_q;
  logic [1:0] unfetched_q;
  logic place_turn_q, fetch_turn_q, load_turn_q, sum_turn_q, store_turn_q;

  assign place = more_q && settled_q && state_q[place_turn_q] == Free;

  always_ff @(posedge clk_i) begin
    next_q.rows.length <= cut(rows_left_q, BlockRows);
    next_q.columns.length <= cut(columns_left_q, BlockColumns);
    settled_q <= run_i && !place;
    if (!run_i) begin
      {next_q.rows.first, next_q.columns.first} <= '0;
      {rows_left_q, columns_left_q, more_q} <= {m_i, n_i, 1'b1};
    end else if (place && rows_left_q > extent_t'(BlockRows)) begin
      next_q.rows.first <= next_q.rows.first + extent_t'(next_q.rows.length);
      rows_left_q <= rows_left_q - extent_t'(next_q.rows.length);
    end else if (place) begin
      next_q.rows.first <= '0;
      rows_left_q <= m_i;
      next_q.columns.first <= next_q.columns.first + extent_t'(next_q.columns.length);
      columns_left_q <= columns_left_q - extent_t'(next_q.columns.length);
      more_q <= columns_left_q > extent_t'(BlockColumns);
    end
  end

  always_ff @(posedge clk_i) begin
    if (place) begin
      state_q[place_turn_q] <= has_c_i ? WantsC : Summing;
      window_q[place_turn_q] <= next_q;
      unfetched_q[place_turn_q] <= 1'b1;
    end
    if (fetched_i) unfetched_q[fetch_turn_q] <= 1'b0;
    if (loading_i) state_q[load_turn_q] <= LoadingC;
    if (loaded_i.valid) state_q[loaded_i.which] <= Summing;
    if (summed_i.valid) state_q[summed_i.which] <= WantsStore;
    if (storing_i) state_q[store_turn_q] <= Storing;
    if (stored_i.valid) state_q[stored_i.which] <= Free;

    place_turn_q <= place_turn_q ^ place;
    fetch_turn_q <= fetch_turn_q ^ fetched_i;
    load_turn_q  <= load_turn_q ^ loading_i;
    sum_turn_q   <= sum_turn_q ^ summed_i.valid;
    store_turn_q <= store_turn_q ^ storing_i;

    if (!run_i) begin
      state_q <= {Free, Free};
      {unfetched_q, place_turn_q, fetch_turn_q, load_turn_q, sum_turn_q, store_turn_q} <= '0;
    end
  end

  assign fetch_o = {unfetched_q[fetch_turn_q], fetch_turn_q, window_q[fetch_turn_q]};
  assign load_o = {state_q[load_turn_q] == WantsC, load_turn_q, window_q[load_turn_q]};
  assign store_o = {state_q[store_turn_q] == WantsStore, store_turn_q, window_q[store_turn_q]};
  assign summing_o = {state_q[1] == Summing, state_q[0] == Summing};
  assign sum_waits_o = state_q[sum_turn_q] inside {WantsStore, Storing, Free};
  assign done_o = !more_q && state_q == {Free, Free};

endmodule
