// A UART receiver, 8N1, that samples the middle of each bit. A byte without its stop bit is lost.

module tc_uart_rx #(
    parameter int ClocksPerBit = 25
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       rx_i,     // asynchronous
    output logic       valid_o,  // pulse
    output logic [7:0] byte_o
);

  localparam int TimerBits = $clog2(ClocksPerBit);

  logic [2:0] line_q;  // two stages against metastability, and one to find an edge
  logic [3:0] bits_left_q;
  logic [TimerBits-1:0] timer_q;
  logic line;

  assign line = line_q[1];

  always_ff @(posedge clk_i) begin
    line_q  <= {line_q[1:0], rx_i};
    valid_o <= 1'b0;
    timer_q <= timer_q - 1;
    if (!rst_ni) begin
      line_q <= '0;
      bits_left_q <= '0;
    end else if (bits_left_q == 0) begin
      timer_q <= TimerBits'(ClocksPerBit / 2 - 1);
      if (line_q[2] && !line) bits_left_q <= 10;
    end else if (timer_q == 0) begin
      timer_q <= TimerBits'(ClocksPerBit - 1);
      // A start bit that has already ended was a glitch.
      bits_left_q <= bits_left_q == 10 && line ? 0 : bits_left_q - 1;
      if (bits_left_q == 1) valid_o <= line;
      else byte_o <= {line, byte_o[7:1]};
    end
  end

endmodule
