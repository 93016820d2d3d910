// The accumulators' way into the cores, round them, and back to the registers. Between steps they
// live in the dot units' pipeline, which is exactly one round of the 8 elements long.

module tc_accumulator
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter  int Cores = 2,
    localparam int Dots  = 16 * Cores
) (
    input logic clk_i,
    input logic rst_ni,

    /* verilator lint_off UNUSEDSIGNAL */  // a step also carries what other stages need
    // C comes from the register file, and goes to the cores in the next cycle.
    input  step_t                  read_step_i,
    input  reg_t                   rdata_i,
    output logic  [Dots-1:0][31:0] c_o,
    output logic                   c_fp32_o,
    output logic                   d_fp32_o,

    // D comes from the cores, and goes to the register file in the next cycle.
    input  logic                        result_valid_i,
    input  step_t                       result_step_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic       [Dots-1:0][31:0] d_i,
    output reg_write_t                  write_o,
    output reg_t                        wdata_o
);

  logic [Dots-1:0][31:0] fresh_q, returning;
  logic fresh_taken_q;

  always_ff @(posedge clk_i) begin
    if (read_step_i.k == '0) begin
      for (int i = 0; i < Dots; i++) begin
        automatic logic [31:0] word = Cores == 1 && read_step_i.upper ? rdata_i[i|16] : rdata_i[i];
        fresh_q[i] <= {
          word[31:16], !read_step_i.c_fp32 && read_step_i.element[0] ? word[31:16] : word[15:0]
        };
      end
    end
    fresh_taken_q <= read_step_i.k == '0 && !read_step_i.chained;
    // Only FP16 to FP16 rounds between steps; the other pairs carry FP32.
    c_fp32_o <= read_step_i.c_fp32 || (read_step_i.d_fp32 && read_step_i.k != '0);
    d_fp32_o <= read_step_i.c_fp32 || read_step_i.d_fp32;
  end

  if (Cores == 2) begin : gen_direct
    assign returning = d_i;
  end else begin : gen_delayed
    // A lone core's round takes 16 cycles, so its results wait here for 8 of them.
    logic [Dots*32-1:0] ring_q[8];
    logic [2:0] position_q;

    always_ff @(posedge clk_i) begin
      position_q <= rst_ni ? position_q + 1'b1 : '0;
      ring_q[position_q] <= d_i;
      returning <= ring_q[position_q+3'd1];
    end
  end

  assign c_o = fresh_taken_q ? fresh_q : returning;

  // A register is written once its last part is here: two FP16 elements share one.
  logic finishing, odd;
  logic [2:0] offset;

  assign finishing = result_valid_i && &result_step_i.k;
  assign odd = result_step_i.element[0];
  assign offset = result_step_i.d_fp32 ? result_step_i.element : result_step_i.element >> 1;

  always_ff @(posedge clk_i) begin
    write_o.halves <= {2{rst_ni && finishing && (Cores == 2 || result_step_i.upper) &&
                         (result_step_i.d_fp32 || odd)}};
    write_o.addr <= {result_step_i.d.warp, result_step_i.d.index + index_t'(offset)};
  end

  // An FP16 element is offered to both halves of its word.
  function automatic logic [31:0] spread(logic [31:0] d, logic c_fp32, logic d_fp32);
    if (d_fp32) return d;
    if (c_fp32) return {2{tc_narrow_pkg::narrow(d)}};
    return {2{d[15:0]}};
  endfunction

  always_ff @(posedge clk_i) begin
    if (finishing) begin
      for (int i = 0; i < Dots; i++) begin
        automatic logic [31:0] word = spread(d_i[i], result_step_i.c_fp32, result_step_i.d_fp32);
        if (Cores == 1 && result_step_i.upper) begin
          if (result_step_i.d_fp32 || !odd) wdata_o[i|16][15:0] <= word[15:0];
          wdata_o[i|16][31:16] <= word[31:16];
        end else begin
          if (result_step_i.d_fp32 || !odd) wdata_o[i][15:0] <= word[15:0];
          wdata_o[i][31:16] <= word[31:16];
        end
      end
    end
  end

endmodule
