// Turns words into a frame: a flag, the words and their CRC (escaped, lowest byte first), a flag.

module tc_frame_tx
  import tc_board_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        word_valid_i,
    output logic        word_ready_o,
    input  logic [31:0] word_i,
    input  logic        last_i,
    output logic        valid_o,
    input  logic        ready_i,
    output logic [ 7:0] byte_o
);

  typedef enum logic [2:0] {
    Open,
    TakeWord,
    SendWord,
    TakeCrc,
    SendCrc,
    Close
  } state_e;

  state_e state_q;
  logic [31:0] word_q, crc_q;
  logic [1:0] bytes_q;
  logic last_q, escaped_q, sending, escape;

  assign sending = state_q == SendWord || state_q == SendCrc;
  assign escape = !escaped_q && (word_q[7:0] == FrameFlag || word_q[7:0] == FrameEscape);

  assign word_ready_o = state_q == TakeWord;
  assign valid_o = sending || state_q == Close || state_q == Open && word_valid_i;

  always_comb begin
    if (!sending) byte_o = FrameFlag;
    else if (escape) byte_o = FrameEscape;
    else byte_o = escaped_q ? word_q[7:0] ^ FrameEscapeMask : word_q[7:0];
  end

  always_ff @(posedge clk_i) begin
    case (state_q)
      Open: begin
        crc_q <= CrcStart;
        {bytes_q, escaped_q} <= '0;
        if (word_valid_i && ready_i) state_q <= TakeWord;
      end
      TakeWord: begin
        {word_q, last_q} <= {word_i, last_i};
        if (word_valid_i) state_q <= SendWord;
      end
      TakeCrc: begin
        word_q  <= ~crc_q;
        state_q <= SendCrc;
      end
      SendWord, SendCrc: begin
        if (ready_i) escaped_q <= escape;
        if (ready_i && !escape) begin
          word_q  <= word_q >> 8;
          crc_q   <= crc_step(crc_q, word_q[7:0]);
          bytes_q <= bytes_q + 1;
          if (bytes_q == 3) state_q <= state_q == SendCrc ? Close : last_q ? TakeCrc : TakeWord;
        end
      end
      default: if (ready_i) state_q <= Open;
    endcase
    if (!rst_ni) state_q <= Open;
  end

endmodule
