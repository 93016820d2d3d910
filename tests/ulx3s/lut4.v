// A LUT as one table look-up. Yosys's model is a tree of multiplexers, which simulates far slower.
module LUT4 #(
    parameter [15:0] INIT = 0
) (
    input A, B, C, D,
    output Z
);

  assign Z = INIT >> {D, C, B, A};

endmodule
