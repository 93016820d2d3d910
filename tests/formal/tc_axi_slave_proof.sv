// The accelerator's AXI4-Lite slave keeps the rules with any master that does, however slowly the
// registers and memories behind it answer.
module tc_axi_slave_proof (
    input logic        clk_i,
    input logic        reset_i,
    input logic        awvalid_i,
    input logic [19:0] awaddr_i,
    input logic        wvalid_i,
    input logic [31:0] wdata_i,
    input logic [ 3:0] wstrb_i,
    input logic        bready_i,
    input logic        arvalid_i,
    input logic [19:0] araddr_i,
    input logic        rready_i,
    input logic        done_i,
    input logic        error_i,
    input logic [31:0] data_i
);

  logic started_q = 1'b0;
  logic rst_ni, awready_o, wready_o, bvalid_o, arready_o, rvalid_o, master_ok, slave_ok;
  logic [1:0] bresp_o, rresp_o;
  logic [31:0] rdata_o;
  logic [ 4:0] was_waiting;

  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign rst_ni = started_q && !reset_i;

  tc_axil_slave u_slave (
      .request_o(),
      .access_o (),
      .*
  );

  tc_axi_rules u_rules (
      .clk_i,
      .rst_ni,
      .valid_i({rvalid_o, bvalid_o, arvalid_i, wvalid_i, awvalid_i}),
      .ready_i({rready_i, bready_i, arready_o, wready_o, awready_o}),
      .payload_i(
      '{
          64'(awaddr_i),
          64'({wstrb_i, wdata_i}),
          64'(araddr_i),
          64'(bresp_o),
          64'({rresp_o, rdata_o})
      }
      ),
      .master_ok_o(master_ok),
      .slave_ok_o(slave_ok),
      .was_waiting_o(was_waiting)
  );

  always_comb begin
    if (rst_ni) begin
      assume (master_ok);
      handshakes : assert (slave_ok);
      reaches_write : cover (was_waiting[3] && bready_i && arvalid_i);
      reaches_read : cover (was_waiting[4] && rready_i && awvalid_i && wvalid_i);
    end
  end

endmodule
