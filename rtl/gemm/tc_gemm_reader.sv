// AXI's read channels. It asks for bursts, up to 16 at a time, and cuts the answers into pieces.
//
// All reads have one ID, so they are answered in order, and a queue says where each belongs. There
// is always room on the chip for what was asked, so RREADY falls only while a beat is being cut: a
// piece is up to 64 bits of A or B, or one element of C. It leaves two cycles after its beat.

`include "tc_assert.svh"

module tc_gemm_reader
  import tc_gemm_pkg::*;
#(
    parameter int DataWidth = 64
) (
    input logic clk_i,
    input logic rst_ni,

    input  burst_t burst_i,
    output logic   taken_o,
    input  logic   c_fp32_i,

    output logic                 arvalid_o,
    input  logic                 arready_i,
    output logic [         31:0] araddr_o,
    output logic [          7:0] arlen_o,
    input  logic                 rvalid_i,
    output logic                 rready_o,
    input  logic [DataWidth-1:0] rdata_i,
    input  logic [          1:0] rresp_i,
    input  logic                 rlast_i,

    output piece_t piece_o,
    output cause_e error_o,  // a pulse
    output logic   quiet_o
);

  localparam int MaxReads = 16;
  localparam int BeatHalves = DataWidth / 16;
  localparam int OperandHalves = BeatHalves < 4 ? BeatHalves : 4;

  // Asking.

  logic full, empty, accept, unused_elements;
  place_t oldest;

  assign taken_o = burst_i.valid && !arvalid_o && !full;
  assign unused_elements = ^burst_i.elements;

  always_ff @(posedge clk_i) begin
    arvalid_o <= rst_ni && (taken_o || arvalid_o && !arready_i);
    if (!arvalid_o) begin
      araddr_o <= {burst_i.address, 4'd0};
      arlen_o  <= axi_length(burst_i.last_chunk, DataWidth);
    end
  end

  tc_fifo #(
      .Width($bits(place_t)),
      .Depth(MaxReads)
  ) u_places (
      .clk_i,
      .rst_ni,
      .push_i (taken_o),
      .data_i (burst_i.place),
      .full_o (full),
      .pop_i  (accept && rlast_i),
      .data_o (oldest),
      .empty_o(empty)
  );

  // Cutting. `half_q` counts the 16-bit halves of the beat that have gone.

  logic [DataWidth-1:0] beat_q;
  logic [$clog2(BeatHalves)-1:0] half_q;
  logic [3:0] piece_halves, next_half;
  logic held_q, ends_burst_q, ends_beat;
  place_t place_q;

  assign piece_halves = place_q.name != MatrixC ? 4'(OperandHalves) : c_fp32_i ? 4'd2 : 4'd1;
  assign next_half = 4'(half_q) + piece_halves;
  assign ends_beat = next_half == 4'(BeatHalves);
  assign rready_o = !held_q || ends_beat;
  assign accept = rvalid_i && rready_o;

  always_ff @(posedge clk_i) begin
    piece_o.valid <= held_q;
    piece_o.place <= place_q;
    piece_o.place.last <= place_q.last && ends_burst_q && ends_beat;
    piece_o.data <= 64'(DataWidth'(beat_q >> 16 * half_q));

    if (held_q) begin
      half_q <= $bits(half_q)'(next_half);
      place_q.position <= place_q.position + index_t'(place_q.name == MatrixC ? 1 : OperandHalves);
    end
    if (rready_o) begin
      held_q <= rvalid_i;
      beat_q <= rdata_i;
    end
    if (accept) ends_burst_q <= rlast_i;
    if (rready_o && ends_burst_q) place_q <= oldest;

    error_o <= NoFailure;
    if (accept && rresp_i == 2'b10) error_o <= ReadSlaveError;
    if (accept && rresp_i == 2'b11) error_o <= ReadDecodeError;

    if (!rst_ni) begin
      {held_q, piece_o.valid, half_q} <= '0;
      ends_burst_q <= 1'b1;
      error_o <= NoFailure;
    end
  end

  assign quiet_o = empty && !held_q;

  `TC_COVER(AllReadsInFlight, full && burst_i.valid)
  `TC_COVER(BeatWaitsForCutting, rvalid_i && !rready_o)

endmodule
