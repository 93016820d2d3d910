// Shares one memory port between sub-cores, round robin. Each has a short queue of answers, so
// that one whose write port is busy does not hold up the others' answers.

`include "tc_assert.svh"

module tc_mem_arbiter
  import tc_pkg::*;
#(
    parameter int Ports    = 4,
    parameter int MemRows  = 8,
    parameter int MaxReads = 256  // requests that memory has yet to answer: a power of two
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic      [  Ports-1:0] req_valid_i,
    output logic      [  Ports-1:0] req_ready_o,
    input  logic      [  Ports-1:0] req_write_i,
    input  row_addr_t [MemRows-1:0] req_addr_i [Ports],
    input  row_t      [MemRows-1:0] req_data_i [Ports],
    output logic      [  Ports-1:0] rsp_valid_o,
    input  logic      [  Ports-1:0] rsp_ready_i,
    output row_t      [MemRows-1:0] rsp_data_o [Ports],

    output logic                    mem_req_valid_o,
    input  logic                    mem_req_ready_i,
    output logic                    mem_req_write_o,
    output row_addr_t [MemRows-1:0] mem_req_addr_o,
    output row_t      [MemRows-1:0] mem_req_data_o,
    input  logic                    mem_rsp_valid_i,
    output logic                    mem_rsp_ready_o,
    input  row_t      [MemRows-1:0] mem_rsp_data_i
);

  localparam int Bits = index_bits(Ports);
  localparam int QueueDepth = 8;  // an mma holds the write port for 8 cycles

  logic [Ports-1:0] grant, queue_full, queue_empty;
  logic [Bits-1:0] winner, owner;
  logic owners_full, owners_empty, accepted, answered;

  // The winner keeps the port until memory takes its request, so the request is stable.
  tc_arbiter #(
      .Count(Ports)
  ) u_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(req_valid_i),
      .advance_i(accepted),
      .grant_o  (grant),
      .index_o  (winner)
  );

  assign mem_req_valid_o = |req_valid_i && !owners_full;
  assign mem_req_write_o = req_write_i[winner];
  assign mem_req_addr_o = req_addr_i[winner];
  assign mem_req_data_o = req_data_i[winner];
  assign accepted = mem_req_valid_o && mem_req_ready_i;
  assign req_ready_o = accepted ? grant : '0;

  tc_fifo #(
      .Width(Bits),
      .Depth(MaxReads)
  ) u_owners (
      .clk_i,
      .rst_ni,
      .push_i (accepted && !mem_req_write_o),
      .data_i (winner),
      .full_o (owners_full),
      .pop_i  (answered),
      .data_o (owner),
      .empty_o(owners_empty)
  );

  assign mem_rsp_ready_o = !owners_empty && !queue_full[owner];
  assign answered = mem_rsp_valid_i && mem_rsp_ready_o;
  assign rsp_valid_o = ~queue_empty;

  for (genvar p = 0; p < Ports; p++) begin : gen_queue
    tc_fifo #(
        .Width(MemRows * RowBits),
        .Depth(QueueDepth)
    ) u_answers (
        .clk_i,
        .rst_ni,
        .push_i (answered && owner == Bits'(p)),
        .data_i (mem_rsp_data_i),
        .full_o (queue_full[p]),
        .pop_i  (rsp_valid_o[p] && rsp_ready_i[p]),
        .data_o (rsp_data_o[p]),
        .empty_o(queue_empty[p])
    );
  end

  `TC_COVER(all_ports_compete, &req_valid_i)
  `TC_COVER(answer_queue_full, mem_rsp_valid_i && queue_full[owner])

endmodule
