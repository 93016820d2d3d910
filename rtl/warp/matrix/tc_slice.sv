// A slice: 16 lanes with their register banks, operand buffers and dot units. The dot units are one
// tensor core: in a step, lane 4r + j multiplies row r of the slice's A by column j of B.
//
//   tc_banks --> tc_operands --> rows of A ----------------------> tc_lane --> tc_banks
//       |                    '-> columns of B, to all slices ---->    ^
//       '----------------------- C -----------------------------------'

module tc_slice
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2,
    parameter int Slice = 0,
    parameter int Warps = 4,
    parameter int Regs = 64,
    parameter bit HasMma884 = 1'b1,
    parameter int ShiftMultipliers = 0
) (
    input logic           clk_i,
    input logic           rst_ni,
    input slice_control_t control_i,

    input  reg_read_t        read_i,
    output halfwarp_t        rdata_o,
    input  reg_write_t       write_i,
    input  halfwarp_t  [1:0] load_data_i,
    input  halfwarp_t        move_data_i,

    output vector_t [1:0] columns_o,  // this half-warp's, at stage `pick`
    input  vector_t [3:0] columns_i,  // the whole warp's, at `dots`

    // m8n8k4's operands go round by tc_quad_pair.
    output halfwarp_t captured_o,
    input operands_t quad_i[16]
);

  localparam stages_t At = stages(Cores);

  halfwarp_t results;
  vector_t [3:0] picked_rows, rows;

  tc_banks #(
      .Cores(Cores),
      .Slice(Slice),
      .Warps(Warps),
      .Regs (Regs)
  ) u_banks (
      .clk_i,
      .read_i,
      .rdata_o,
      .write_i,
      .results_i(results),
      .move_data_i,
      .load_data_i
  );

  tc_delay #(
      .Width ($bits(halfwarp_t)),
      .Cycles(relay(Cores))
  ) u_relay (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (rdata_o),
      .data_o  (captured_o)
  );

  tc_operands #(
      .Cores(Cores)
  ) u_operands (
      .clk_i,
      .control_i(control_i.operands),
      .rdata_i(captured_o),
      .rows_o(picked_rows),
      .columns_o
  );

  // The rows wait while the columns are put together.
  tc_delay #(
      .Width ($bits(rows)),
      .Cycles(At.dots - At.pick)
  ) u_rows (
      .clk_i,
      .enable_i(1'b1),
      .data_i  (picked_rows),
      .data_o  (rows)
  );

  logic factors_884, c_884;

  assign factors_884 = HasMma884 && control_i.dots_884;
  assign c_884 = HasMma884 && control_i.c_884;

  for (genvar l = 0; l < 16; l++) begin : gen_lane
    tc_lane #(
        .Cores(Cores),
        .ShiftMultipliers(ShiftMultipliers)
    ) u_lane (
        .clk_i,
        .rst_ni,
        .control_i(control_i.lane),
        .valid_i(control_i.dots_valid),
        .a_i(factors_884 ? quad_i[l].a : rows[l/4]),
        .b_i(factors_884 ? quad_i[l].b : columns_i[l%4]),
        .c_i(c_884 ? quad_i[l].c : captured_o[l]),
        .word_o(results[l])
    );
  end

endmodule
