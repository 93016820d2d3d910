// An AXI4-Lite master that takes its orders from a UART (docs/board-interface.md).
//
//   rx -- tc_uart_rx -- tc_frame_rx -- buffer --.
//                                               +-- AXI
//   tx -- tc_uart_tx -- tc_frame_tx <-----------'
//
// A request waits in the buffer until its CRC is known, so a damaged one never reaches the bus. A
// write that comes twice with one tag, because its reply was lost, reaches it once.

`include "tc_assert.svh"

module tc_uart_bridge
  import tc_board_pkg::*;
#(
    parameter int ClocksPerBit  = 25,
    parameter int TimeoutCycles = 1000
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        rx_i,
    output logic        tx_o,
    output logic        awvalid_o,
    input  logic        awready_i,
    output logic        wvalid_o,
    input  logic        wready_i,
    output logic [31:0] wdata_o,
    input  logic        bvalid_i,
    output logic        bready_o,
    input  logic [ 1:0] bresp_i,
    output logic        arvalid_o,
    input  logic        arready_i,
    input  logic        rvalid_i,
    output logic        rready_o,
    input  logic [31:0] rdata_i,
    input  logic [ 1:0] rresp_i,
    output logic [31:0] addr_o,     // of reads and writes alike
    output logic        busy_o,     // answering a request
    output logic        rejected_o  // the last frame was damaged or malformed
);

  if (ClocksPerBit < 2 || TimeoutCycles < 20 * ClocksPerBit) begin : gen_bad_timing
    $fatal(1, "tc_uart_bridge: a bit needs 2 clocks or more, and the time-out 20 bits or more");
  end

  typedef enum logic [2:0] {
    Listen,
    SendHeader,
    Fetch,
    Issue,
    Respond,
    SendStatus
  } state_e;

  state_e state_q;
  logic rx_valid, tx_valid, tx_ready;
  logic [7:0] rx_byte, tx_byte;
  logic in_valid, in_end, in_intact, out_valid, out_ready;
  logic [31:0] in_word, out_word;

  tc_uart_rx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_uart_rx (
      .clk_i,
      .rst_ni,
      .rx_i,
      .valid_o(rx_valid),
      .byte_o (rx_byte)
  );

  tc_frame_rx #(
      .TimeoutCycles(TimeoutCycles)
  ) u_frame_rx (
      .clk_i,
      .rst_ni,
      .listen_i(state_q == Listen && !in_end),
      .valid_i(rx_valid),
      .byte_i(rx_byte),
      .word_valid_o(in_valid),
      .word_o(in_word),
      .end_o(in_end),
      .intact_o(in_intact)
  );

  // `index_q` counts a frame's words as they come, and stops at its highest value. Then it walks
  // through the burst, whose data lie after the header and the address.
  localparam int IndexBits = 9;
  localparam logic [IndexBits-1:0] FirstData = 2;

  logic [31:0] buffer[2**IndexBits];
  logic [IndexBits-1:0] index_q, last_index_q;
  header_t header_q;
  logic [15:0] last_tag_q;
  logic tag_known_q, error_q;
  logic writing, well_formed, repeated, answered;

  always_ff @(posedge clk_i) begin
    if (in_valid) buffer[index_q] <= in_word;
    else wdata_o <= buffer[index_q];
    last_index_q <= FirstData + IndexBits'(header_q.last);
  end

  assign writing = header_q.command == CommandWrite;
  assign well_formed = in_intact && !header_q.reply &&
      (writing ? index_q == last_index_q + 2 : header_q.command == CommandRead && index_q == 3);
  assign repeated = writing && tag_known_q && header_q.tag == last_tag_q;

  assign bready_o = state_q == Respond && writing;
  assign rready_o = state_q == Respond && !writing && out_ready;
  assign answered = bvalid_i && bready_o || rvalid_i && rready_o;

  always_ff @(posedge clk_i) begin
    if (awready_i) awvalid_o <= 1'b0;
    if (wready_i) wvalid_o <= 1'b0;
    if (arready_i) arvalid_o <= 1'b0;

    case (state_q)
      Listen: begin
        if (in_valid && index_q == 0) header_q <= in_word;
        if (in_valid && index_q == 1) addr_o <= in_word;
        if (in_valid && index_q != '1) index_q <= index_q + 1;
        if (in_end) begin
          rejected_o <= !well_formed;
          state_q <= SendHeader;
        end
      end
      SendHeader: begin
        index_q <= FirstData;
        if (out_ready && (rejected_o || repeated)) begin
          state_q <= SendStatus;
        end else if (out_ready) begin
          {tag_known_q, last_tag_q, error_q} <= {1'b1, header_q.tag, 1'b0};
          state_q <= Fetch;
        end
      end
      Fetch: state_q <= Issue;
      Issue: begin
        {awvalid_o, wvalid_o, arvalid_o} <= {writing, writing, !writing};
        state_q <= Respond;
      end
      Respond: begin
        if (answered) begin
          if ((writing ? bresp_i : rresp_i) != 0) error_q <= 1'b1;
          addr_o  <= addr_o + 4;
          index_q <= index_q + 1;
          state_q <= index_q == last_index_q ? SendStatus : Fetch;
        end
      end
      default: begin
        index_q <= '0;
        if (out_ready) state_q <= Listen;
      end
    endcase

    if (!rst_ni) begin
      state_q <= Listen;
      {index_q, tag_known_q, rejected_o, awvalid_o, wvalid_o, arvalid_o} <= '0;
    end
  end

  assign busy_o = state_q != Listen;

  // A reply is the request's header with its reply bit set, any data read, and a status.
  header_t reply_header;

  always_comb begin
    reply_header = rejected_o ? '0 : header_q;
    reply_header.reply = 1'b1;
    case (state_q)
      SendHeader: {out_valid, out_word} = {1'b1, reply_header};
      SendStatus: {out_valid, out_word} = {1'b1, 30'b0, rejected_o, error_q && !rejected_o};
      default: {out_valid, out_word} = {state_q == Respond && rvalid_i, rdata_i};
    endcase
  end

  tc_frame_tx u_frame_tx (
      .clk_i,
      .rst_ni,
      .word_valid_i(out_valid),
      .word_ready_o(out_ready),
      .word_i(out_word),
      .last_i(state_q == SendStatus),
      .valid_o(tx_valid),
      .ready_i(tx_ready),
      .byte_o(tx_byte)
  );

  tc_uart_tx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_uart_tx (
      .clk_i,
      .rst_ni,
      .valid_i(tx_valid),
      .ready_o(tx_ready),
      .byte_i (tx_byte),
      .tx_o
  );

  `TC_ASSERT(FramesOnlyWhileListening, !(in_valid || in_end) || state_q == Listen)
  `TC_ASSERT(RejectedStaysOffTheBus, !(awvalid_o || wvalid_o || arvalid_o) || !rejected_o)
  `TC_COVER(WriteIsRepeated, state_q == SendHeader && !rejected_o && repeated)

endmodule
