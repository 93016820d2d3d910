// Gives tc_narrow_pkg::narrow ports, for the simulator.
module tc_narrow_harness (
    input  logic [31:0] value_i,
    output logic [15:0] value_o
);

  assign value_o = tc_narrow_pkg::narrow(value_i);

endmodule
