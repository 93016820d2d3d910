// Delays a value by Cycles cycles in which `enable_i` is high. With none it is a wire.

module tc_delay #(
    parameter int Width  = 1,
    parameter int Cycles = 1
) (
    input  logic             clk_i,
    input  logic             enable_i,
    input  logic [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);

  if (Cycles == 0) begin : gen_wire
    logic unused;
    assign unused = clk_i & enable_i;
    assign data_o = data_i;
  end else begin : gen_registers
    logic [Cycles-1:0][Width-1:0] stages_q;
    always_ff @(posedge clk_i) if (enable_i) stages_q <= (Cycles * Width)'({stages_q, data_i});
    assign data_o = stages_q[Cycles-1];
  end

endmodule
