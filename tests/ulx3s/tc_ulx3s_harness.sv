// tc_ulx3s with the port names that Simulation drives. The reset is its button.

module tc_ulx3s_harness (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       uart_rx_i,
    output logic       uart_tx_o,
    output logic [7:0] led_o,
    output logic       wifi_gpio0_o
);

  tc_ulx3s u_top (
      .clk_25mhz_i(clk_i),
      .button_ni(rst_ni),
      .wifi_pulled_i(1'b1),
      .*
  );

endmodule
