// A quarter of a V100 SM: tensor cores behind a warp register file, running WMMA instructions.
// docs/ports.md has the ports and their handshakes, docs/architecture.md the picture.

module tc_subcore
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2,  // tensor cores: 1 or 2
    parameter int Warps = 4,  // 1, 2, 4 or 8
    parameter int Regs = 64,  // of each warp: a power of two, 16 to 256
    parameter int MemRows = 8,  // rows of 16 bytes on the memory port: 1, 2, 4 or 8
    parameter int MaxLoads = 16,  // load instructions in flight: a power of two
    localparam int WarpBits = index_bits(Warps)
) (
    input logic clk_i,
    input logic rst_ni,

    // Lanes arrive at their warp's barrier, and are released together.
    input  logic                  issue_valid_i,
    input  logic   [WarpBits-1:0] issue_warp_i,
    input  logic   [   Lanes-1:0] issue_lanes_i,
    input  instr_t                issue_instr_i,
    output logic   [   Warps-1:0] issue_ready_o,
    output logic   [   Warps-1:0] release_o,

    // A bad instruction is released with this, and has changed nothing.
    output logic                  error_o,
    output fault_e                error_cause_o,
    output logic   [WarpBits-1:0] error_warp_o,

    // The data of read_reg and write_reg moves in the cycle of their release.
    output logic                reg_read_o,
    output reg_t                reg_rdata_o,
    output logic                reg_write_o,
    input  reg_t                reg_wdata_i,
    output logic [WarpBits-1:0] reg_warp_o,

    // Memory serves requests in order, and answers only reads.
    output logic                    mem_req_valid_o,
    input  logic                    mem_req_ready_i,
    output logic                    mem_req_write_o,
    output row_addr_t [MemRows-1:0] mem_req_addr_o,
    output row_t      [MemRows-1:0] mem_req_data_o,
    input  logic                    mem_rsp_valid_i,
    output logic                    mem_rsp_ready_o,
    input  row_t      [MemRows-1:0] mem_rsp_data_i,

    output logic      idle_o,
    output activity_e activity_o,
    output counters_t counters_o
);

  if (Cores != 1 && Cores != 2) begin : gen_bad_cores
    $fatal(1, "tc_subcore: Cores must be 1 or 2");
  end
  if (Warps < 1 || 8 % Warps != 0) begin : gen_bad_warps
    $fatal(1, "tc_subcore: Warps must be 1, 2, 4 or 8");
  end
  if (Regs < 16 || 256 % Regs != 0) begin : gen_bad_regs
    $fatal(1, "tc_subcore: Regs must be a power of two from 16 to 256");
  end
  if (MemRows < 1 || BlockRows % MemRows != 0) begin : gen_bad_rows
    $fatal(1, "tc_subcore: MemRows must be 1, 2, 4 or 8");
  end

  mma_t mma;
  logic mma_ready, mma_start, mma_last_read, mma_done, mma_stepping, mma_idle, chain, chain_fp32;
  warp_t mma_done_warp;
  reg_addr_t chain_addr;

  access_t access;
  logic access_ready, access_start, store_read, loaded, lsu_idle;

  move_t move;
  logic move_ready, move_start, move_done;
  warp_t move_warp;

  reg_read_t mma_read, move_read, lsu_read;
  reg_write_t mma_write, move_write, load_write;
  logic [16*Cores-1:0][31:0] rdata, mma_data, move_data, load_data;
  logic move_may_read, store_may_read, move_may_write, load_may_write, mma_writes_next;

  logic waiting, waiting_memory, gathering;

  tc_issue #(
      .Warps(Warps),
      .Regs (Regs)
  ) u_issue (
      .clk_i,
      .rst_ni,
      .valid_i(issue_valid_i),
      .warp_i(issue_warp_i),
      .lanes_i(issue_lanes_i),
      .instr_i(issue_instr_i),
      .ready_o(issue_ready_o),
      .release_o,
      .mma_ready_i(mma_ready),
      .mma_start_o(mma_start),
      .mma_o(mma),
      .chain_i(chain),
      .chain_addr_i(chain_addr),
      .chain_fp32_i(chain_fp32),
      .mma_read_i(mma_last_read),
      .mma_done_i(mma_done),
      .mma_done_warp_i(mma_done_warp),
      .access_ready_i(access_ready),
      .access_start_o(access_start),
      .access_o(access),
      .store_read_i(store_read),
      .loaded_i(loaded),
      .loaded_addr_i(load_write.addr),
      .move_ready_i(move_ready),
      .move_start_o(move_start),
      .move_o(move),
      .move_done_i(move_done),
      .move_warp_i(move_warp),
      .waiting_o(waiting),
      .waiting_memory_o(waiting_memory),
      .gathering_o(gathering)
  );

  tc_regfile #(
      .Cores(Cores),
      .Warps(Warps),
      .Regs (Regs)
  ) u_regfile (
      .clk_i,
      .rst_ni,
      .mma_read_i(mma_read),
      .move_read_i(move_read),
      .move_may_read_o(move_may_read),
      .store_read_i(lsu_read),
      .store_may_read_o(store_may_read),
      .rdata_o(rdata),
      .mma_write_i(mma_write),
      .mma_data_i(mma_data),
      .move_write_i(move_write),
      .move_data_i(move_data),
      .move_may_write_o(move_may_write),
      .load_write_i(load_write),
      .load_data_i(load_data),
      .load_may_write_o(load_may_write)
  );

  tc_mma #(
      .Cores(Cores)
  ) u_mma (
      .clk_i,
      .rst_ni,
      .ready_o(mma_ready),
      .start_i(mma_start),
      .mma_i(mma),
      .chain_o(chain),
      .chain_addr_o(chain_addr),
      .chain_fp32_o(chain_fp32),
      .read_o(mma_read),
      .rdata_i(rdata),
      .last_read_o(mma_last_read),
      .write_o(mma_write),
      .wdata_o(mma_data),
      .writes_next_o(mma_writes_next),
      .done_o(mma_done),
      .done_warp_o(mma_done_warp),
      .stepping_o(mma_stepping),
      .idle_o(mma_idle)
  );

  tc_lsu #(
      .Cores(Cores),
      .MemRows(MemRows),
      .MaxLoads(MaxLoads)
  ) u_lsu (
      .clk_i,
      .rst_ni,
      .ready_o(access_ready),
      .start_i(access_start),
      .access_i(access),
      .idle_o(lsu_idle),
      .read_o(lsu_read),
      .may_read_i(store_may_read),
      .rdata_i(rdata),
      .store_read_o(store_read),
      .write_o(load_write),
      .wdata_o(load_data),
      .may_write_i(load_may_write),
      .loaded_o(loaded),
      .mem_req_valid_o,
      .mem_req_ready_i,
      .mem_req_write_o,
      .mem_req_addr_o,
      .mem_req_data_o,
      .mem_rsp_valid_i,
      .mem_rsp_ready_o,
      .mem_rsp_data_i
  );

  tc_move #(
      .Cores(Cores)
  ) u_move (
      .clk_i,
      .rst_ni,
      .ready_o(move_ready),
      .start_i(move_start),
      .move_i(move),
      .done_o(move_done),
      .warp_o(move_warp),
      .read_o(move_read),
      .may_read_i(move_may_read),
      .rdata_i(rdata),
      .write_o(move_write),
      .wdata_o(move_data),
      .may_write_i(move_may_write),
      .may_write_next_i(!mma_writes_next),
      .lanes_read_o(reg_read_o),
      .lanes_data_o(reg_rdata_o),
      .lanes_write_o(reg_write_o),
      .lanes_data_i(reg_wdata_i),
      .error_o,
      .error_cause_o
  );

  tc_counters u_counters (
      .clk_i,
      .rst_ni,
      .stepping_i(mma_stepping),
      .waiting_memory_i(waiting_memory),
      .waiting_i(waiting),
      .gathering_i(gathering),
      .lsu_idle_i(lsu_idle),
      .mma_idle_i(mma_idle),
      .activity_o,
      .counters_o
  );

  assign reg_warp_o = WarpBits'(move_warp);
  assign error_warp_o = reg_warp_o;
  assign idle_o = !waiting && !gathering && lsu_idle && mma_idle;

endmodule
