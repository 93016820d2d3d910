// As much of the ECP5's PLL as tc_ulx3s uses, for read_slang and the linters. Leave this file out
// if your tool knows the cell.

/* verilator lint_off UNUSED */  // a black box has no body
/* verilator lint_off UNDRIVEN */
(* blackbox *)
module EHXPLLL #(
    // verilog_lint: waive-start explicit-parameter-storage-type
    // The cell's own parameters are untyped, and Yosys keeps text as text only then.
    parameter OUTDIVIDER_MUXA = "DIVA",
    parameter OUTDIVIDER_MUXB = "DIVB",
    parameter FEEDBK_PATH = "CLKOP",
    parameter CLKOP_ENABLE = "ENABLED",
    parameter CLKOS_ENABLE = "DISABLED",
    // verilog_lint: waive-stop explicit-parameter-storage-type
    parameter int CLKI_DIV = 1,
    parameter int CLKFB_DIV = 1,
    parameter int CLKOP_DIV = 8,
    parameter int CLKOP_CPHASE = 0,
    parameter int CLKOS_DIV = 8,
    parameter int CLKOS_CPHASE = 0
) (
    input  logic CLKI,
    input  logic CLKFB,
    input  logic RST,
    input  logic STDBY,
    input  logic PHASESEL0,
    input  logic PHASESEL1,
    input  logic PHASEDIR,
    input  logic PHASESTEP,
    input  logic PHASELOADREG,
    input  logic PLLWAKESYNC,
    input  logic ENCLKOP,
    input  logic ENCLKOS,
    output logic CLKOP,
    output logic CLKOS,
    output logic LOCK
);
endmodule
/* verilator lint_on UNDRIVEN */
/* verilator lint_on UNUSED */
