// The load/store unit. It turns one instruction at a time into transfers of eight rows, one for
// each register. A load moves on as soon as it has asked; tc_load deals with the answers.

`include "tc_assert.svh"

module tc_lsu
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2,
    parameter int MemRows = 8,
    parameter int MaxLoads = 16
) (
    input logic clk_i,
    input logic rst_ni,

    output logic    ready_o,
    input  logic    start_i,
    input  access_t access_i,
    output logic    idle_o,

    output reg_read_t              read_o,
    input  logic                   may_read_i,
    input  half_t      [Cores-1:0] rdata_i,
    output logic                   store_read_o,  // a store has read its last register
    output reg_write_t             write_o,
    output half_t      [Cores-1:0] wdata_o,
    input  logic                   may_write_i,
    output logic                   loaded_o,      // `write_o` completes a register

    output logic                    mem_req_valid_o,
    input  logic                    mem_req_ready_i,
    output logic                    mem_req_write_o,
    output row_addr_t [MemRows-1:0] mem_req_addr_o,
    output row_t      [MemRows-1:0] mem_req_data_o,
    input  logic                    mem_rsp_valid_i,
    output logic                    mem_rsp_ready_o,
    input  row_t      [MemRows-1:0] mem_rsp_data_i
);

  access_t access_q;
  logic active_q, second_q;
  logic [2:0] transfer_q;
  index_t index_q;  // the register that a store reads next

  // What the read of the last cycle was for.
  logic [1:0] take_q;
  logic [1:0] upper_q;

  logic port_free, port_empty, loads_full, loads_empty;
  logic split, twice, again, data_due, steps, advances, finishes;

  // A transfer takes two reads if the port is half as wide, or if it is split over two registers.
  assign split = access_q.span.swizzle == Fp32Direct;
  assign twice = access_q.store && (split || Cores == 1);
  assign again = split && second_q && !transfer_q[0];  // the same two, for their upper halves
  assign data_due = take_q[1];
  assign steps = active_q && port_free && !data_due && (access_q.store ? may_read_i : !loads_full);
  assign advances = steps && (second_q || !twice);
  assign finishes = advances && transfer_q == access_q.span.last;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      active_q <= 1'b0;
      take_q   <= '0;
    end else begin
      active_q <= start_i || (active_q && !finishes);
      take_q   <= steps && access_q.store ? {advances, !second_q} : '0;
    end
  end

  // `access_q` outlasts a store's last read by the one cycle that its data needs.
  always_ff @(posedge clk_i) begin
    upper_q <= split ? {2{transfer_q[0]}} : 2'b10;
    if (!active_q) begin
      access_q <= access_i;
      index_q <= access_i.span.first.index;
      transfer_q <= '0;
      second_q <= 1'b0;
    end else if (steps) begin
      if (again) index_q <= index_q - 1'b1;
      else if (split || advances) index_q <= index_q + 1'b1;
      transfer_q <= transfer_q + 3'(advances);
      second_q   <= !advances;
    end
  end

  assign read_o = '{
          valid: active_q && access_q.store,
          upper: split ? transfer_q[0] : second_q,
          addr: {access_q.span.first.warp, index_q}
      };
  assign store_read_o = data_due && !active_q;
  assign ready_o = !active_q;
  assign idle_o = !active_q && !data_due && port_empty && loads_empty;

  half_t [1:0] halves;

  for (genvar h = 0; h < 2; h++) begin : gen_half
    assign halves[h] = Cores == 2 && upper_q[h] ? rdata_i[Cores-1] : rdata_i[0];
  end

  rows_t rows;

  tc_address u_address (
      .address_i(access_q.address),
      .stride_i(access_q.stride),
      .order_i(access_q.order),
      .swizzle_i(access_q.span.swizzle),
      .transfer_i(transfer_q),
      .rows_o(rows)
  );

  tc_mem_port #(
      .MemRows(MemRows)
  ) u_port (
      .clk_i,
      .rst_ni,
      .free_o(port_free),
      .empty_o(port_empty),
      .write_i(access_q.store),
      .rows_i(rows),
      .start_i(data_due || (steps && !access_q.store)),
      .take_i(take_q),
      .swizzle_i(access_q.span.swizzle),
      .halves_i(halves),
      .valid_o(mem_req_valid_o),
      .ready_i(mem_req_ready_i),
      .write_o(mem_req_write_o),
      .addr_o(mem_req_addr_o),
      .data_o(mem_req_data_o)
  );

  tc_load #(
      .Cores(Cores),
      .MemRows(MemRows),
      .MaxLoads(MaxLoads)
  ) u_load (
      .clk_i,
      .rst_ni,
      .push_i (steps && !access_q.store && transfer_q == '0),
      .span_i (access_q.span),
      .full_o (loads_full),
      .empty_o(loads_empty),
      .valid_i(mem_rsp_valid_i),
      .ready_o(mem_rsp_ready_o),
      .data_i (mem_rsp_data_i),
      .write_o,
      .wdata_o,
      .may_write_i,
      .loaded_o
  );

  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(store_waits_for_read_port, read_o.valid && !may_read_i)
  `TC_COVER(load_right_behind_store,
            active_q && !access_q.store && mem_req_valid_o && mem_req_write_o)
  `TC_COVER(load_fp16_direct, steps && !access_q.store && access_q.span.swizzle == Fp16Direct)
  `TC_COVER(load_fp16_transposed,
            steps && !access_q.store && access_q.span.swizzle == Fp16Transposed)
  `TC_COVER(load_fp32_direct, steps && !access_q.store && access_q.span.swizzle == Fp32Direct)
  `TC_COVER(load_fp32_transposed,
            steps && !access_q.store && access_q.span.swizzle == Fp32Transposed)
  `TC_COVER(store_fp16_direct, steps && access_q.store && access_q.span.swizzle == Fp16Direct)
  `TC_COVER(store_fp16_transposed,
            steps && access_q.store && access_q.span.swizzle == Fp16Transposed)
  `TC_COVER(store_fp32_direct, steps && access_q.store && access_q.span.swizzle == Fp32Direct)
  `TC_COVER(store_fp32_transposed,
            steps && access_q.store && access_q.span.swizzle == Fp32Transposed)

endmodule
