// AXI4-Lite's handshake rules, seen from the wires. A proof of one side asserts that side's output
// and assumes the other's.
module tc_axi_rules (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [ 4:0] valid_i,           // AW, W, AR, B, R, from bit 0 up
    input  logic [ 4:0] ready_i,
    input  logic [63:0] payload_i    [5],
    output logic        master_ok_o,
    output logic        slave_ok_o,
    output logic [ 4:0] was_waiting_o
);

  // A channel that offers keeps offering the same thing until it is taken.
  logic [4:0] taken, steady;
  logic [63:0] payload_q[5];
  logic was_reset_q;

  assign taken = valid_i & ready_i;

  always_ff @(posedge clk_i) begin
    was_reset_q <= !rst_ni;
    was_waiting_o <= rst_ni ? valid_i & ~ready_i : '0;
    payload_q <= payload_i;
  end

  for (genvar i = 0; i < 5; i++) begin : gen_channel
    assign steady[i] = !was_waiting_o[i] || (valid_i[i] && payload_i[i] == payload_q[i]);
  end

  // An answer follows the handshakes that ask for it, and there is one answer to each.
  logic [1:0] addresses_q, data_q, reads_q;

  always_ff @(posedge clk_i) begin
    addresses_q <= addresses_q + 2'(taken[0]) - 2'(taken[3]);
    data_q <= data_q + 2'(taken[1]) - 2'(taken[3]);
    reads_q <= reads_q + 2'(taken[2]) - 2'(taken[4]);
    if (!rst_ni) {addresses_q, data_q, reads_q} <= '0;
  end

  logic unasked;
  assign unasked = valid_i[3] && (addresses_q == 0 || data_q == 0) || valid_i[4] && reads_q == 0;

  // Nothing is offered as a reset ends.
  assign master_ok_o = &steady[2:0] && !(was_reset_q && valid_i[2:0] != 0);
  assign slave_ok_o = &steady[4:3] && !(was_reset_q && valid_i[4:3] != 0) && !unasked;

endmodule
