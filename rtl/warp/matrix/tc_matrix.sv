// The datapath: the slices, and the two things that pass between half-warps. Those are B's columns,
// which every row of A needs, and the operands of m8n8k4.

module tc_matrix
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2,
    parameter int Warps = 4,
    parameter int Regs = 64,
    parameter bit HasMma884 = 1'b1,
    parameter int ShiftMultipliers = 0
) (
    input logic     clk_i,
    input logic     rst_ni,
    input control_t control_i,

    input  reg_read_t              read_i,
    output halfwarp_t  [Cores-1:0] rdata_o,
    input  reg_write_t             write_i,
    input  halfwarp_t  [      1:0] load_data_i,
    input  halfwarp_t  [Cores-1:0] move_data_i
);

  vector_t [1:0] picked[Cores];
  vector_t [3:0] columns;
  halfwarp_t captured[Cores];
  operands_t quad[Cores][16];

  for (genvar s = 0; s < Cores; s++) begin : gen_slice
    tc_slice #(
        .Cores(Cores),
        .Slice(s),
        .Warps(Warps),
        .Regs(Regs),
        .HasMma884(HasMma884),
        .ShiftMultipliers(ShiftMultipliers)
    ) u_slice (
        .clk_i,
        .rst_ni,
        .control_i(control_i.slice),
        .read_i,
        .rdata_o(rdata_o[s]),
        .write_i,
        .load_data_i,
        .move_data_i(move_data_i[s]),
        .columns_o(picked[s]),
        .columns_i(columns),
        .captured_o(captured[s]),
        .quad_i(quad[s])
    );
  end

  // ---- B's columns. The lower half-warp's two wait for the pass that picks the upper one's, and
  // the relay then holds all four for both passes of their step.

  vector_t [1:0] lower_columns;

  tc_delay #(
      .Width ($bits(lower_columns)),
      .Cycles(passes(Cores) - 1)
  ) u_lower_columns (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (picked[0]),
      .data_o  (lower_columns)
  );

  tc_delay #(
      .Width ($bits(columns)),
      .Cycles(relay(Cores))
  ) u_columns (
      .clk_i,
      .enable_i(control_i.columns_whole),
      .data_i  ({picked[Cores-1], lower_columns}),
      .data_o  (columns)
  );

  // ---- m8n8k4

  for (genvar q = 0; q < 4; q++) begin : gen_quad
    quad_t [Cores-1:0] given, c;
    vector_t [Cores-1:0][3:0] a;
    vector_t [3:0] b;

    if (HasMma884) begin : gen_884
      tc_quad_pair #(
          .Cores(Cores)
      ) u_quad_pair (
          .clk_i,
          .control_i(control_i.quad),
          .captured_i(given),
          .a_o(a),
          .b_o(b),
          .c_o(c)
      );
    end else begin : gen_no_884
      logic unused;
      assign unused = ^{control_i.quad, given};
      assign {a, b, c} = '0;
    end

    for (genvar s = 0; s < Cores; s++) begin : gen_slice
      assign given[s] = captured[s][4*q+:4];
      for (genvar t = 0; t < 4; t++) begin : gen_lane
        assign quad[s][4*q+t] = '{a: a[s][t], b: b[t], c: c[s][t]};
      end
    end
  end

endmodule
