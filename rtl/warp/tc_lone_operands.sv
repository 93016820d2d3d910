// tc_operands for a lone core, whose registers come in halves: four lines of a block at a time.
// The slice for a step follows `step_i` by three cycles.
//
// A step needs one half of a wide block, and the even or the odd lines of both halves of a narrow
// one. It shares those with the step for the other lanes, so each of the two fetches one half.

module tc_lone_operands
  import tc_warp_pkg::*;
(
    input logic clk_i,

    input capture_t capture_i,
    input half_t    rdata_i,

    input  step_t                  step_i,
    output logic  [3:0][3:0][15:0] a_o,
    output logic  [3:0][3:0][15:0] b_o
);

  /* verilator lint_off UNUSEDSIGNAL */  // a step also carries what later stages need
  step_t s1_q, s2_q;
  /* verilator lint_on UNUSEDSIGNAL */

  always_ff @(posedge clk_i) {s1_q, s2_q} <= {step_i, s1_q};

  // Each half of k has entries of its own, so none is read while it is refilled.
  logic [3:0] wide_in, wide_out;
  logic [2:0] narrow_in, narrow_out;

  assign wide_in = {capture_i.k_half, capture_i.entry, capture_i.upper};
  assign wide_out = {s1_q.k[1], wide_entry(s1_q), s1_q.upper};
  assign narrow_in = {capture_i.k_half, capture_i.entry[0], capture_i.upper};
  assign narrow_out = {step_i.k[1], narrow_entry(step_i), step_i.upper};

  half_t wide_half_q, narrow_half_q;

  for (genvar l = 0; l < 16; l++) begin : gen_lane
    (* no_rw_check *) logic [31:0] wide_q[16], narrow_q[8];

    always_ff @(posedge clk_i) begin
      if (capture_i.wide) wide_q[wide_in] <= rdata_i[l];
      if (capture_i.narrow) narrow_q[narrow_in] <= rdata_i[l];
      wide_half_q[l]   <= wide_q[wide_out];
      narrow_half_q[l] <= narrow_q[narrow_out];
    end
  end

  logic [3:0][1:0][63:0] wide;  // [line][group of four k]
  logic [1:0][1:0][1:0][63:0] narrow;  // [pair of lines][odd][group]
  logic [1:0][63:0] columns, lower_columns_q;

  assign wide   = wide_half_q;
  assign narrow = narrow_half_q;

  always_comb for (int j = 0; j < 2; j++) columns[j] = narrow[j][s1_q.element[0]][s1_q.k[0]];

  always_ff @(posedge clk_i) begin
    for (int r = 0; r < 4; r++) a_o[r] <= wide[r][s2_q.k[0]];
    lower_columns_q <= columns;
    if (s1_q.upper) b_o <= {columns, lower_columns_q};
  end

endmodule
