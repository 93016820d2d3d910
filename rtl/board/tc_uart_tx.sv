// A UART transmitter, 8N1. Bytes can follow each other without a gap.

module tc_uart_tx #(
    parameter int ClocksPerBit = 25
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       valid_i,
    output logic       ready_o,
    input  logic [7:0] byte_i,
    output logic       tx_o
);

  localparam int TimerBits = $clog2(ClocksPerBit);

  logic [7:0] shift_q;
  logic [3:0] bits_left_q;  // after the one on the line
  logic [TimerBits-1:0] timer_q;

  assign ready_o = bits_left_q == 0 && timer_q == 0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      tx_o <= 1'b1;
      bits_left_q <= '0;
      timer_q <= '0;
    end else if (timer_q != 0) begin
      timer_q <= timer_q - 1;
    end else if (bits_left_q != 0) begin
      {shift_q, tx_o} <= {1'b1, shift_q};
      bits_left_q <= bits_left_q - 1;
      timer_q <= TimerBits'(ClocksPerBit - 1);
    end else if (valid_i) begin
      {shift_q, tx_o} <= {byte_i, 1'b0};
      bits_left_q <= 9;
      timer_q <= TimerBits'(ClocksPerBit - 1);
    end
  end

endmodule
