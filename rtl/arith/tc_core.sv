// The tensor core: D = A * B + C on 4x4 matrices, a new one every cycle, from 16 of Volta's dot
// units. Its timing and number formats are tc_dot's.
module tc_core #(
    parameter bit LateC = 1'b0,  // c_i, c_fp32_i and d_fp32_i come DotLead cycles after the rest
    parameter int ShiftMultipliers = 0  // 0 to 5 more multipliers in each unit, for fewer LUTs
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  valid_i,
    input  logic [3:0][3:0][15:0] a_i,       // [row][k]
    input  logic [3:0][3:0][15:0] b_i,       // [column][k]
    input  logic [3:0][3:0][31:0] c_i,       // [row][column]
    input  logic                  c_fp32_i,
    input  logic                  d_fp32_i,
    output logic                  valid_o,
    output logic [3:0][3:0][31:0] d_o        // [row][column]
);

  logic [15:0] valid;

  for (genvar row = 0; row < 4; row++) begin : gen_row
    for (genvar column = 0; column < 4; column++) begin : gen_column
      tc_dot #(
          .LateC(LateC),
          .ShiftMultipliers(ShiftMultipliers)
      ) u_dot (
          .clk_i,
          .rst_ni,
          .valid_i,
          .a_i    (a_i[row]),
          .b_i    (b_i[column]),
          .c_i    (c_i[row][column]),
          .c_fp32_i,
          .d_fp32_i,
          .valid_o(valid[4*row+column]),
          .d_o    (d_o[row][column])
      );
    end
  end

  // The units run in step, so one speaks for all.
  logic unused_valid;
  assign valid_o = valid[0];
  assign unused_valid = ^valid[15:1];

endmodule
