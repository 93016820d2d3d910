// An mma's timetable. The lanes' accumulators have 8 elements, and each takes 4 steps of four
// products. Steps run k-major, so an element comes round again just as it leaves the dot units.
//
//   slot         0..4             5..12    16..20
//   read port    factors, k 0..7  C        factors, k 8..15
//
// Step s is issued here in slot s, and reaches the cores five slots later. A slot is one cycle; for
// a lone core it is two, one for each half of the lanes.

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

  localparam int Beats = 2 / Cores;  // cycles in a slot
  localparam int Bits = 4 + Beats;
  localparam int FactorReads = 5;

  mma_t mma_q;
  logic [Bits-1:0] cycle_q, next;
  logic [4:0] slot, next_slot;
  logic upper;

  assign next = cycle_q + 1'b1;
  assign slot = cycle_q[Bits-1-:5];
  assign next_slot = next[Bits-1-:5];
  assign upper = Cores == 1 && cycle_q[0];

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
          k: slot[4:3],
          element: slot[2:0],
          upper: upper,
          oblong: mma_q.oblong,
          c_fp32: mma_q.c_fp32,
          d_fp32: mma_q.d_fp32,
          chained: mma_q.chained,
          d: {mma_q.warp, mma_q.d}
      };

  // The read port's address has far to go, and the other units' turn at the port hangs on `valid`. So
  // each read is worked out a cycle ahead.
  //
  // Two cores' buffers are single, so an entry is refilled between its last use for one half of k and
  // its first for the next. Wide entry 3 and narrow entry 1 are the last in use, whatever the shape.
  localparam logic [1:0] Wide = 2'b10, Narrow = 2'b01;

  logic wide, narrow, k_half;
  logic [1:0] entry;

  assign k_half = next_slot[4];

  always_comb begin
    unique case (next_slot[3:0])
      0: {wide, narrow, entry} = mma_q.oblong ? {Wide, 2'd0} : '0;
      1: {wide, narrow, entry} = mma_q.oblong ? {Wide, 2'd1} : {Narrow, 2'd0};
      2: {wide, narrow, entry} = mma_q.oblong ? {Narrow, 2'd1} : {Wide, 2'd2};
      3: {wide, narrow, entry} = mma_q.oblong ? {Wide, 2'd2} : {Wide, 2'd3};
      4: {wide, narrow, entry} = mma_q.oblong ? {Wide, 2'd3} : {Narrow, 2'd1};
      default: {wide, narrow, entry} = '0;
    endcase
  end

  logic [2:0] element, offset;
  index_t first;

  assign element = 3'(next_slot - 5'(FactorReads));

  always_comb begin
    if (wide) begin
      first  = mma_q.wide;
      offset = {entry[1] && mma_q.oblong, k_half, entry[0]};
    end else if (narrow) begin
      first  = mma_q.narrow;
      offset = {1'b0, entry[0] && !mma_q.oblong, k_half};
    end else begin
      first  = mma_q.c;
      offset = mma_q.c_fp32 ? element : element >> 1;
    end
  end

  logic reading_q, wide_q, narrow_q;
  logic [1:0] entry_q;
  index_t index_q;

  // Slot 0 of a new mma reads its first wide register, which only an oblong one keeps.
  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      reading_q <= start_i;
      {wide_q, narrow_q, entry_q} <= {start_i && mma_i.oblong, 3'b0};
      index_q <= mma_i.wide;
    end else begin
      reading_q <= next_slot[3:0] < 4'(FactorReads) ||
          (next_slot < 5'(FactorReads + 8) && !mma_q.chained);
      {wide_q, narrow_q, entry_q} <= {wide, narrow, entry};
      index_q <= first + index_t'(offset);
    end
    if (!rst_ni) reading_q <= 1'b0;
  end

  assign capture_o = '{
          wide: wide_q,
          narrow: narrow_q,
          entry: entry_q,
          k_half: slot[4],
          upper: upper
      };
  assign read_o = '{valid: reading_q, upper: upper, addr: {mma_q.warp, index_q}};
  assign last_read_o = cycle_q == Bits'((16 + FactorReads) * Beats - 1) && step_valid_o;

endmodule
