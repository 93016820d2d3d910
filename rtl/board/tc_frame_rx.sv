// Finds frames in a stream of bytes, and hands on their words, the CRC included.
//
// A flag always ends a frame, so the receiver is back in step after any damage. So does a silence
// of TimeoutCycles. A frame that loses a byte while listen_i is low is dropped without a word.

module tc_frame_rx
  import tc_board_pkg::*;
#(
    parameter int TimeoutCycles = 1000
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        listen_i,
    input  logic        valid_i,
    input  logic [ 7:0] byte_i,
    output logic        word_valid_o,  // pulse
    output logic [31:0] word_o,
    output logic        end_o,         // pulse
    output logic        intact_o       // with end_o: whole words, and the right CRC
);

  localparam int TimerBits = $clog2(TimeoutCycles + 1);

  logic open_q, dropped_q, escaped_q;
  logic [1:0] bytes_q;
  logic [31:0] crc_q;
  logic [TimerBits-1:0] silence_q;
  logic flag, timeout;
  logic [7:0] data;

  assign flag = valid_i && byte_i == FrameFlag;
  assign timeout = silence_q == TimerBits'(TimeoutCycles);
  assign data = escaped_q ? byte_i ^ FrameEscapeMask : byte_i;

  always_ff @(posedge clk_i) begin
    silence_q <= valid_i || !open_q ? '0 : silence_q + 1;
    end_o <= rst_ni && open_q && !dropped_q && (flag || timeout);
    intact_o <= flag && !escaped_q && bytes_q == 0 && crc_q == CrcResidue;
    word_valid_o <= 1'b0;

    if (!rst_ni || flag || timeout) begin
      {open_q, dropped_q, escaped_q, bytes_q} <= '0;
      crc_q <= CrcStart;
    end else if (valid_i) begin
      open_q <= 1'b1;
      escaped_q <= byte_i == FrameEscape;
      if (!listen_i || dropped_q) begin
        dropped_q <= 1'b1;
      end else if (byte_i != FrameEscape) begin
        word_o <= {data, word_o[31:8]};
        crc_q <= crc_step(crc_q, data);
        bytes_q <= bytes_q + 1;
        word_valid_o <= bytes_q == 3;
      end
    end
  end

endmodule
