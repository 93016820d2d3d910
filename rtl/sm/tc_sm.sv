// The tensor half of a V100 SM: four sub-cores on one memory port. Every other port of tc_subcore
// is here as an array, with one element for each sub-core.

module tc_sm
  import tc_pkg::*;
#(
    parameter  int Subcores         = 4,
    parameter  int Cores            = 2,
    parameter  int Warps            = 4,
    parameter  int Regs             = 64,
    parameter  int MemRows          = 8,
    parameter  int MaxLoads         = 16,
    parameter  bit HasMma884        = 1'b1,
    parameter  int ShiftMultipliers = 0,
    localparam int WarpBits         = index_bits(Warps)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  issue_valid_i[Subcores],
    input  logic   [WarpBits-1:0] issue_warp_i [Subcores],
    input  logic   [   Lanes-1:0] issue_lanes_i[Subcores],
    input  instr_t                issue_instr_i[Subcores],
    output logic   [   Warps-1:0] issue_ready_o[Subcores],
    output logic   [   Warps-1:0] release_o    [Subcores],

    output logic                  error_o      [Subcores],
    output fault_e                error_cause_o[Subcores],
    output logic   [WarpBits-1:0] error_warp_o [Subcores],

    output logic                reg_read_o [Subcores],
    output reg_t                reg_rdata_o[Subcores],
    output logic                reg_write_o[Subcores],
    input  reg_t                reg_wdata_i[Subcores],
    output logic [WarpBits-1:0] reg_warp_o [Subcores],

    output logic                    mem_req_valid_o,
    input  logic                    mem_req_ready_i,
    output logic                    mem_req_write_o,
    output row_addr_t [MemRows-1:0] mem_req_addr_o,
    output row_t      [MemRows-1:0] mem_req_data_o,
    input  logic                    mem_rsp_valid_i,
    output logic                    mem_rsp_ready_o,
    input  row_t      [MemRows-1:0] mem_rsp_data_i,

    output logic      idle_o    [Subcores],
    output activity_e activity_o[Subcores],
    output counters_t counters_o[Subcores]
);

  if (Subcores < 1) begin : gen_bad_subcores
    $fatal(1, "tc_sm: Subcores must be 1 or more");
  end

  logic [Subcores-1:0] req_valid, req_ready, req_write, rsp_valid, rsp_ready;
  row_addr_t [MemRows-1:0] req_addr[Subcores];
  row_t [MemRows-1:0] req_data[Subcores], rsp_data[Subcores];

  for (genvar s = 0; s < Subcores; s++) begin : gen_subcore
    tc_subcore #(
        .Cores(Cores),
        .Warps(Warps),
        .Regs(Regs),
        .MemRows(MemRows),
        .MaxLoads(MaxLoads),
        .HasMma884(HasMma884),
        .ShiftMultipliers(ShiftMultipliers)
    ) u_subcore (
        .clk_i,
        .rst_ni,
        .issue_valid_i(issue_valid_i[s]),
        .issue_warp_i(issue_warp_i[s]),
        .issue_lanes_i(issue_lanes_i[s]),
        .issue_instr_i(issue_instr_i[s]),
        .issue_ready_o(issue_ready_o[s]),
        .release_o(release_o[s]),
        .error_o(error_o[s]),
        .error_cause_o(error_cause_o[s]),
        .error_warp_o(error_warp_o[s]),
        .reg_read_o(reg_read_o[s]),
        .reg_rdata_o(reg_rdata_o[s]),
        .reg_write_o(reg_write_o[s]),
        .reg_wdata_i(reg_wdata_i[s]),
        .reg_warp_o(reg_warp_o[s]),
        .mem_req_valid_o(req_valid[s]),
        .mem_req_ready_i(req_ready[s]),
        .mem_req_write_o(req_write[s]),
        .mem_req_addr_o(req_addr[s]),
        .mem_req_data_o(req_data[s]),
        .mem_rsp_valid_i(rsp_valid[s]),
        .mem_rsp_ready_o(rsp_ready[s]),
        .mem_rsp_data_i(rsp_data[s]),
        .idle_o(idle_o[s]),
        .activity_o(activity_o[s]),
        .counters_o(counters_o[s])
    );
  end

  tc_mem_arbiter #(
      .Ports  (Subcores),
      .MemRows(MemRows)
  ) u_arbiter (
      .clk_i,
      .rst_ni,
      .req_valid_i(req_valid),
      .req_ready_o(req_ready),
      .req_write_i(req_write),
      .req_addr_i (req_addr),
      .req_data_i (req_data),
      .rsp_valid_o(rsp_valid),
      .rsp_ready_i(rsp_ready),
      .rsp_data_o (rsp_data),
      .mem_req_valid_o,
      .mem_req_ready_i,
      .mem_req_write_o,
      .mem_req_addr_o,
      .mem_req_data_o,
      .mem_rsp_valid_i,
      .mem_rsp_ready_o,
      .mem_rsp_data_i
  );

endmodule
