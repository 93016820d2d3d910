// An mma's timetable. The lanes' accumulators have 8 elements, and each takes 4 steps of four
// products. Steps run k-major, so an element comes round again just as it leaves the dot units.
//
//   cycle        0..4             5..12    16..20             (a lone core: 5..20 and 32..36)
//   read port    factors, k 0..7  C        factors, k 8..15
//
// Step s is issued here in cycle s, and reaches the cores five cycles later.

module tc_sequencer
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic clk_i,
    input logic rst_ni,

    output logic ready_o,
    input  logic start_i,
    input  mma_t mma_i,

    output logic  step_valid_o,
    output step_t step_o,

    output reg_read_t read_o,
    output capture_t  capture_o,
    output logic      last_read_o
);

  localparam int Beats = 2 / Cores;  // cycles for each step
  localparam int Bits = 4 + Beats;
  localparam int FactorReads = 5;

  mma_t mma_q;
  logic [Bits-1:0] cycle_q, next;

  assign next = cycle_q + 1'b1;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      step_valid_o <= 1'b0;
      ready_o <= 1'b1;
    end else if (ready_o) begin
      step_valid_o <= start_i;
      ready_o <= !start_i;
    end else begin
      ready_o <= cycle_q == Bits'(32 * Beats - 2);
    end
  end

  always_ff @(posedge clk_i) begin
    cycle_q <= ready_o ? '0 : next;
    if (ready_o) mma_q <= mma_i;
  end

  assign step_o = '{
          k: cycle_q[Bits-1-:2],
          element: cycle_q[Bits-3-:3],
          upper: Cores == 1 && cycle_q[0],
          oblong: mma_q.oblong,
          c_fp32: mma_q.c_fp32,
          d_fp32: mma_q.d_fp32,
          chained: mma_q.chained,
          d: {mma_q.warp, mma_q.d}
      };

  // The buffers are single, so an entry is refilled between its last use for one half of k and its
  // first for the next. Wide entry 3 and narrow entry 1 are the last in use, whatever the shape.
  logic k_half;
  logic [Bits-2:0] slot;
  capture_t capture;
  assign {k_half, slot} = cycle_q;

  function automatic capture_t wide(logic [1:0] entry);
    return '{wide: 1'b1, narrow: 1'b0, entry: entry};
  endfunction

  function automatic capture_t narrow(logic [1:0] entry);
    return '{wide: 1'b0, narrow: 1'b1, entry: entry};
  endfunction

  always_comb begin
    unique case (slot)
      0: capture = mma_q.oblong ? wide(0) : '0;
      1: capture = mma_q.oblong ? wide(1) : narrow(0);
      2: capture = mma_q.oblong ? narrow(1) : wide(2);
      3: capture = mma_q.oblong ? wide(2) : wide(3);
      4: capture = mma_q.oblong ? wide(3) : narrow(1);
      default: capture = '0;
    endcase
  end

  // The other units' turn at the read port hangs on this, so it is worked out a cycle ahead.
  logic reading_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) reading_q <= 1'b0;
    else if (ready_o) reading_q <= start_i;
    else begin
      reading_q <= next[Bits-2:0] < (Bits - 1)'(FactorReads) ||
          (next < Bits'(FactorReads + 8 * Beats) && !mma_q.chained);
    end
  end

  logic [2:0] element, offset;
  index_t first;

  assign element = 3'((cycle_q - Bits'(FactorReads)) >> (Beats - 1));

  always_comb begin
    if (capture.wide) begin
      first  = mma_q.wide;
      offset = {capture.entry[1] && mma_q.oblong, k_half, capture.entry[0]};
    end else if (capture.narrow) begin
      first  = mma_q.narrow;
      offset = {1'b0, capture.entry[0] && !mma_q.oblong, k_half};
    end else begin
      first  = mma_q.c;
      offset = mma_q.c_fp32 ? element : element >> 1;
    end
  end

  assign capture_o = step_valid_o ? capture : '0;
  assign read_o.valid = reading_q;
  assign read_o.addr = {mma_q.warp, first + index_t'(offset)};
  assign last_read_o = cycle_q == Bits'(16 * Beats + FactorReads - 1) && step_valid_o;

endmodule
