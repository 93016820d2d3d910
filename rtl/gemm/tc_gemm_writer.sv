// AXI's write address and response channels, and the elements for its data channel.
//
// It takes a burst, offers the address, and picks the burst's sums from their bank, one a cycle.
// They pass the FP16 conversion into a queue. A sum is picked only if it will have room there, so
// the pipeline never stalls, and a burst that was taken is completed whatever else happens.

`include "tc_assert.svh"

module tc_gemm_writer
  import tc_gemm_pkg::*;
#(
    parameter int DataWidth = 64
) (
    input logic     clk_i,
    input logic     rst_ni,
    input command_t command_i,

    input  burst_t burst_i,
    output logic   taken_o,
    output event_t stored_o, // a bank's last sum has been picked

    output pick_t        pick_o,
    input  logic  [31:0] picked_i,

    output logic        awvalid_o,
    input  logic        awready_i,
    output logic [31:0] awaddr_o,
    output logic [ 7:0] awlen_o,
    input  logic        bvalid_i,
    input  logic [ 1:0] bresp_i,

    output logic     element_valid_o,
    input  logic     element_ready_i,
    output element_t element_o,

    output cause_e error_o,  // a pulse
    output logic   quiet_o
);

  localparam int PickLatency = 5;  // of tc_gemm_sums
  localparam int QueueDepth = 16;

  logic [3:0] unanswered_q;  // bursts
  logic [$clog2(QueueDepth):0] promised_q;  // elements that are picked and not yet out of the queue
  logic [6:0] places_left_q;  // in this burst after this one, the filling included
  logic [7:0] elements_left_q;
  place_t place_q;
  logic picking_q, pick, ends_burst, pop, empty, unused;

  assign taken_o = burst_i.valid && !awvalid_o && !picking_q && unanswered_q != '1;
  assign pick = picking_q && promised_q != $bits(promised_q)'(QueueDepth);
  assign ends_burst = places_left_q == '0;
  assign pop = element_valid_o && element_ready_i;

  always_ff @(posedge clk_i) begin
    awvalid_o <= taken_o || awvalid_o && !awready_i;
    if (!awvalid_o) begin
      awaddr_o <= {burst_i.address, 4'd0};
      awlen_o  <= axi_length(burst_i.last_chunk, DataWidth);
    end

    if (!picking_q) begin
      picking_q <= taken_o;
      place_q <= burst_i.place;
      places_left_q <= {burst_i.last_chunk, 3'b111} >> command_i.d.fp32;
      elements_left_q <= burst_i.elements;
    end else if (pick) begin
      picking_q <= !ends_burst;
      place_q.position <= place_q.position + 1'b1;
      places_left_q <= places_left_q - 1'b1;
      if (elements_left_q != '0) elements_left_q <= elements_left_q - 1'b1;
    end

    unanswered_q <= unanswered_q + 4'(taken_o) - 4'(bvalid_i);
    promised_q <= promised_q + $bits(promised_q)'(pick) - $bits(promised_q)'(pop);
    stored_o <= '{valid: pick && ends_burst && place_q.last, which: place_q.buffer};

    error_o <= NoFailure;
    if (bvalid_i && bresp_i == 2'b10) error_o <= WriteSlaveError;
    if (bvalid_i && bresp_i == 2'b11) error_o <= WriteDecodeError;

    if (!rst_ni) begin
      {awvalid_o, picking_q, unanswered_q, promised_q, stored_o.valid} <= '0;
      error_o <= NoFailure;
    end
  end

  assign pick_o  = pick_at(place_q.buffer, place_q.line, place_q.position, command_i.d.by_column);
  assign quiet_o = unanswered_q == '0;

  // What is known of each pick travels beside it. The last stage is the conversion.

  typedef struct packed {
    logic valid;
    logic wanted;
    logic last;
  } escort_t;

  escort_t [PickLatency:0] escort_q;
  logic [31:0] bits_q;

  always_ff @(posedge clk_i) begin
    escort_q <= {escort_q[PickLatency-1:0], pick, elements_left_q != '0, ends_burst};
    if (!rst_ni) for (int i = 0; i <= PickLatency; i++) escort_q[i].valid <= 1'b0;

    if (command_i.d.fp32) bits_q <= picked_i;
    else if (command_i.has_c && command_i.c.fp32) bits_q <= {2{tc_narrow_pkg::narrow(picked_i)}};
    else bits_q <= {2{picked_i[15:0]}};
  end

  logic unused_full;  // `promised_q` sees to that
  assign unused = ^{command_i, place_q.name};

  tc_fifo #(
      .Width($bits(element_t)),
      .Depth(QueueDepth)
  ) u_queue (
      .clk_i,
      .rst_ni,
      .push_i (escort_q[PickLatency].valid),
      .data_i ({escort_q[PickLatency].wanted, escort_q[PickLatency].last, bits_q}),
      .full_o (unused_full),
      .pop_i  (pop),
      .data_o (element_o),
      .empty_o(empty)
  );

  assign element_valid_o = !empty;

  `TC_COVER(QueueHoldsBack, picking_q && !pick)
  `TC_COVER(AllWritesInFlight, burst_i.valid && unanswered_q == '1)

endmodule
