// Stands in for the ECP5's PLL: it is always locked, and hands its input on as the fast clock.
module EHXPLLL #(
    parameter OUTDIVIDER_MUXA = "", OUTDIVIDER_MUXB = "", FEEDBK_PATH = "",
    parameter CLKOP_ENABLE = "", CLKOS_ENABLE = "", CLKI_DIV = 0, CLKFB_DIV = 0,
    parameter CLKOP_DIV = 0, CLKOP_CPHASE = 0, CLKOS_DIV = 0, CLKOS_CPHASE = 0
) (
    input CLKI, CLKFB, RST, STDBY, PHASESEL0, PHASESEL1, PHASEDIR, PHASESTEP, PHASELOADREG,
    input PLLWAKESYNC, ENCLKOP, ENCLKOS,
    output CLKOP, CLKOS, LOCK
);

  assign CLKOP = 1'b0;
  assign CLKOS = CLKI;
  assign LOCK = 1'b1;

endmodule
