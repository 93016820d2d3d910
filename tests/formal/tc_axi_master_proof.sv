// The UART bridge's AXI4-Lite master keeps the rules with any slave that does, whatever comes down
// the line.
module tc_axi_master_proof (
    input logic        clk_i,
    input logic        reset_i,
    input logic        rx_i,
    input logic        awready_i,
    input logic        wready_i,
    input logic        bvalid_i,
    input logic [ 1:0] bresp_i,
    input logic        arready_i,
    input logic        rvalid_i,
    input logic [31:0] rdata_i,
    input logic [ 1:0] rresp_i
);

  logic started_q = 1'b0;
  logic rst_ni, awvalid_o, wvalid_o, bready_o, arvalid_o, rready_o, master_ok, slave_ok;
  logic [31:0] addr_o;
  logic [ 4:0] was_waiting;

  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign rst_ni = started_q && !reset_i;

  tc_uart_bridge #(
      .ClocksPerBit (2),
      .TimeoutCycles(40)
  ) u_bridge (
      .tx_o(),
      .wdata_o(),
      .busy_o(),
      .rejected_o(),
      .*
  );

  // The write data is the output of a RAM, which is too large to prove through. It holds still if
  // the RAM's address does and nothing is written, so those stand in for it.
  logic [15:0] data_source_q;
  logic data_written_q;

  always_ff @(posedge clk_i) begin
    data_source_q  <= 16'(u_bridge.index_q);
    data_written_q <= u_bridge.in_valid;
  end

  tc_axi_rules u_rules (
      .clk_i,
      .rst_ni,
      .valid_i({rvalid_i, bvalid_i, arvalid_o, wvalid_o, awvalid_o}),
      .ready_i({rready_o, bready_o, arready_i, wready_i, awready_i}),
      .payload_i(
      '{64'(addr_o), 64'(data_source_q), 64'(addr_o), 64'(bresp_i), 64'({rresp_i, rdata_i})}
      ),
      .master_ok_o(master_ok),
      .slave_ok_o(slave_ok),
      .was_waiting_o(was_waiting)
  );

  always_comb begin
    if (rst_ni) begin
      assume (slave_ok);
      handshakes : assert (master_ok && !(wvalid_o && data_written_q));
      reaches_write : cover (was_waiting[1] && !was_waiting[0] && wready_i);
      reaches_read : cover (was_waiting[4] && rready_o);
    end
  end

endmodule
