// tc_accelerator in a design of your own. Two tasks stand in for the processor, which multiplies
// two 16x16 matrices. From the repository's root:
//
//   $ verilator --binary --Mdir build-example --top example -F rtl/files.f examples/rtl/example.sv
//   $ build-example/Vexample

module example;

  import tc_board_pkg::*;
  import tc_pkg::*;

  logic clk = 1'b0, rst_n = 1'b0;
  logic awvalid = 1'b0, wvalid = 1'b0, arvalid = 1'b0;
  logic awready, wready, bvalid, arready, rvalid;
  addr_t addr;
  logic [31:0] wdata, rdata;
  logic [1:0] bresp, rresp;
  logic unused_running, unused_failed;

  initial forever #5 clk = !clk;

  tc_accelerator #(
      .Cores(1),
      .Warps(2),
      .ScratchpadBytes(16384)
  ) u_accelerator (
      .clk_i(clk),
      .rst_ni(rst_n),
      .s_axi_awvalid_i(awvalid),
      .s_axi_awready_o(awready),
      .s_axi_awaddr_i(addr),
      .s_axi_wvalid_i(wvalid),
      .s_axi_wready_o(wready),
      .s_axi_wdata_i(wdata),
      .s_axi_wstrb_i(4'hf),
      .s_axi_bvalid_o(bvalid),
      .s_axi_bready_i(1'b1),
      .s_axi_bresp_o(bresp),
      .s_axi_arvalid_i(arvalid),
      .s_axi_arready_o(arready),
      .s_axi_araddr_i(addr),
      .s_axi_rvalid_o(rvalid),
      .s_axi_rready_i(1'b1),
      .s_axi_rdata_o(rdata),
      .s_axi_rresp_o(rresp),
      .running_o(unused_running),
      .failed_o(unused_failed)
  );

  // The tasks drive and look at the bus between rising edges. This slave takes a write's address
  // and data together.
  task automatic write(addr_t base, int word, logic [31:0] data);
    {awvalid, wvalid, addr, wdata} = {2'b11, base + addr_t'(4 * word), data};
    while (!(awready && wready)) @(negedge clk);
    @(negedge clk) {awvalid, wvalid} = 2'b00;
    while (!bvalid) @(negedge clk);
    if (bresp != 0) $fatal(1, "the write to %h was refused", addr);
  endtask

  task automatic read(addr_t base, int word, output logic [31:0] data);
    {arvalid, addr} = {1'b1, base + addr_t'(4 * word)};
    while (!arready) @(negedge clk);
    @(negedge clk) arvalid = 1'b0;
    while (!rvalid) @(negedge clk);
    if (rresp != 0) $fatal(1, "the read from %h was refused", addr);
    data = rdata;
  endtask

  // A row-major 16x16 fragment in the registers from `d`; the accumulator is FP32.
  function automatic instr_t fragment(op_e op, role_e role, logic [7:0] d, logic [31:0] address);
    instr_t instr = '0;
    {instr.op, instr.role, instr.d, instr.address} = {op, role, d, address};
    instr.d_fp32 = role == RoleAcc;
    instr.stride = role == RoleAcc ? 64 : 32;
    return instr;
  endfunction

  localparam int AtA = 0, AtB = 512, AtD = 1024;  // bytes into the scratchpad
  instr_t code[5];
  logic [31:0] value;

  initial begin
    code[0] = fragment(OpLoad, RoleA, 0, AtA);
    code[1] = fragment(OpLoad, RoleB, 4, AtB);
    code[2] = fragment(OpFill, RoleAcc, 8, 32'h3f000000);  // C is all 0.5
    code[3] = fragment(OpMma, RoleAcc, 8, 0);
    {code[3].a, code[3].b, code[3].c, code[3].c_fp32} = {8'd0, 8'd4, 8'd8, 1'b1};
    code[4] = fragment(OpStore, RoleAcc, 8, AtD);

    repeat (4) @(negedge clk);
    rst_n = 1'b1;
    for (int i = 0; i < 128; i++) begin
      write(AddrScratchpad, AtA / 4 + i, {2{16'h3e00}});  // A is all 1.5
      write(AddrScratchpad, AtB / 4 + i, {2{16'h4000}});  // B is all 2
    end
    for (int i = 0; i < 4 * $size(code); i++) write(AddrProgram, i, code[i/4][32*(i%4)+:32]);
    write(AddrRanges, 0, $size(code) << 16);  // warp 0 runs them all, and warp 1 nothing
    write(AddrStart, 0, 1);
    do read(AddrStatus, 0, value); while (value[0]);
    if (value != 0) $fatal(1, "the run failed with status %h", value);

    for (int i = 0; i < 256; i++) begin
      read(AddrScratchpad, AtD / 4 + i, value);
      if (value != 32'h42420000) $fatal(1, "element %0d of D is %h", i, value);
    end
    read(AddrCounters, 0, value);
    $display("every element of D is 48.5, after %0d cycles", value);
    $finish;
  end

endmodule
