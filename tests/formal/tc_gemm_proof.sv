// The GEMM engine's AXI4 master keeps the handshake rules and the 4 KiB rule. Nothing is assumed:
// not of the commands, and not even that the slaves keep the rules.
module tc_gemm_proof #(
    parameter int DataWidth = 64
) (
    input logic                 clk_i,
    input logic                 reset_i,
    input logic                 s_axi_awvalid_i,
    input logic [          7:0] s_axi_awaddr_i,
    input logic                 s_axi_wvalid_i,
    input logic [         31:0] s_axi_wdata_i,
    input logic [          3:0] s_axi_wstrb_i,
    input logic                 s_axi_bready_i,
    input logic                 s_axi_arvalid_i,
    input logic [          7:0] s_axi_araddr_i,
    input logic                 s_axi_rready_i,
    input logic                 m_axi_awready_i,
    input logic                 m_axi_wready_i,
    input logic                 m_axi_bvalid_i,
    input logic [          1:0] m_axi_bresp_i,
    input logic                 m_axi_arready_i,
    input logic                 m_axi_rvalid_i,
    input logic [DataWidth-1:0] m_axi_rdata_i,
    input logic [          1:0] m_axi_rresp_i,
    input logic                 m_axi_rlast_i
);

  logic started_q = 1'b0;
  logic rst_ni;

  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign rst_ni = started_q && !reset_i;

  logic m_axi_awvalid_o, m_axi_wvalid_o, m_axi_wlast_o, m_axi_bready_o;
  logic m_axi_arvalid_o, m_axi_rready_o;
  logic [31:0] m_axi_awaddr_o, m_axi_araddr_o;
  logic [7:0] m_axi_awlen_o, m_axi_arlen_o;
  logic [2:0] m_axi_awsize_o, m_axi_arsize_o;
  logic [1:0] m_axi_awburst_o, m_axi_arburst_o;
  logic [  DataWidth-1:0] m_axi_wdata_o;
  logic [DataWidth/8-1:0] m_axi_wstrb_o;

  tc_gemm #(
      .DataWidth   (DataWidth),
      .BlockRows   (16),
      .BlockColumns(16),
      .SliceDepth  (8)
  ) u_gemm (
      .irq_o(),
      .m_axi_awid_o(),
      .m_axi_arid_o(),
      .m_axi_bid_i(1'b0),
      .m_axi_rid_i(1'b0),
      .s_axi_awready_o(),
      .s_axi_wready_o(),
      .s_axi_bvalid_o(),
      .s_axi_bresp_o(),
      .s_axi_arready_o(),
      .s_axi_rvalid_o(),
      .s_axi_rdata_o(),
      .s_axi_rresp_o(),
      .*
  );

  // tc_axi_rules holds 64 bits of each channel, so W is held in parts.
  localparam int Parts = 3;
  logic [Parts-1:0][63:0] write_data;
  logic [Parts-1:0] master_ok;
  logic [4:0] was_waiting[Parts];

  assign write_data = (64 * Parts)'({m_axi_wlast_o, m_axi_wstrb_o, m_axi_wdata_o});

  for (genvar part = 0; part < Parts; part++) begin : gen_part
    tc_axi_rules u_rules (
        .clk_i,
        .rst_ni,
        .valid_i({2'b00, m_axi_arvalid_o, m_axi_wvalid_o, m_axi_awvalid_o}),
        .ready_i({2'b00, m_axi_arready_i, m_axi_wready_i, m_axi_awready_i}),
        .payload_i(
        '{
            64'({m_axi_awaddr_o, m_axi_awlen_o, m_axi_awsize_o, m_axi_awburst_o}),
            write_data[part],
            64'({m_axi_araddr_o, m_axi_arlen_o, m_axi_arsize_o, m_axi_arburst_o}),
            '0,
            '0
        }
        ),
        .master_ok_o(master_ok[part]),
        .slave_ok_o(),
        .was_waiting_o(was_waiting[part])
    );
  end

  function automatic logic within_page(logic [31:0] address, logic [7:0] len, logic [2:0] size);
    return 32'(address[11:0]) + (32'(len) + 1 << size) <= 4096;
  endfunction

  always_comb begin
    if (rst_ni) begin
      handshakes : assert (&master_ok);
      read_pages :
      assert (!m_axi_arvalid_o || within_page(m_axi_araddr_o, m_axi_arlen_o, m_axi_arsize_o));
      write_pages :
      assert (!m_axi_awvalid_o || within_page(m_axi_awaddr_o, m_axi_awlen_o, m_axi_awsize_o));
      reaches_read : cover (was_waiting[0][2] && m_axi_araddr_o[11:8] == '1);
      reaches_write : cover (was_waiting[0][1] && m_axi_wready_i);
    end
  end

endmodule
