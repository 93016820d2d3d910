// D's way from the cores to the register file. `write_o` follows `write_step_i`, and `wdata_o`
// follows `d_i` and its step, by a cycle.

module tc_results
  import tc_warp_pkg::*;
#(
    parameter  int Cores = 2,
    localparam int Dots  = 16 * Cores
) (
    input logic clk_i,
    input logic rst_ni,

    /* verilator lint_off UNUSEDSIGNAL */  // a step also carries what other stages need
    input step_t write_step_i,
    input step_t step_i,
    /* verilator lint_on UNUSEDSIGNAL */

    input  logic       write_valid_i,
    output logic       writes_next_o,
    output reg_write_t write_o,

    input logic valid_i,
    input logic [Dots-1:0][31:0] d_i,
    output logic [Dots-1:0][31:0] wdata_o
);

  // A register is written once its last part is here: two FP16 elements share one.
  logic [2:0] offset;

  assign offset = write_step_i.d_fp32 ? write_step_i.element : write_step_i.element >> 1;
  assign writes_next_o = write_valid_i && &write_step_i.k &&
      (write_step_i.d_fp32 || write_step_i.element[0]);

  always_ff @(posedge clk_i) begin
    write_o.halves <= rst_ni && writes_next_o ? lanes_of(Cores, write_step_i.upper) : '0;
    write_o.addr   <= {write_step_i.d.warp, write_step_i.d.index + index_t'(offset)};
  end

  function automatic logic [15:0] top_of(logic [31:0] d, logic c_fp32, logic d_fp32);
    logic [15:0] top;
    if (d_fp32) top = d[31:16];
    else if (c_fp32) top = tc_narrow_pkg::narrow(d);
    else top = d[15:0];
    return top;
  endfunction

  // An FP16 element enters the top of its word, and moves down when the odd one follows it. With a
  // lone core the other lanes' element comes between the two.
  logic [Dots-1:0][15:0] earlier_q;

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      for (int i = 0; i < Dots; i++) begin
        wdata_o[i] <= {
          top_of(d_i[i], step_i.c_fp32, step_i.d_fp32),
          step_i.d_fp32 ? d_i[i][15:0] : Cores == 2 ? wdata_o[i][31:16] : earlier_q[i]
        };
        earlier_q[i] <= wdata_o[i][31:16];
      end
    end
  end

endmodule
