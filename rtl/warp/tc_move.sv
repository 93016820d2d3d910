// The instructions that hold their warp until they are done: fill_fragment, read_reg, write_reg,
// and any bad instruction, which is only reported.

`include "tc_assert.svh"

module tc_move
  import tc_pkg::*;
  import tc_warp_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    output logic  ready_o,
    input  logic  start_i,
    input  move_t move_i,
    output logic  done_o,
    output warp_t warp_o,

    output reg_read_t  read_o,
    input  logic       may_read_i,
    output reg_write_t write_o,
    output reg_t       wdata_o,
    input  logic       may_write_i,

    output logic   lanes_read_o,   // the register file's output is the answer to a read_reg
    output logic   lanes_write_o,  // `lanes_data_i` is being written
    input  reg_t   lanes_data_i,
    output logic   error_o,
    output fault_e error_cause_o
);

  typedef enum logic [2:0] {
    Idle,
    Write,
    Read,
    Answer,
    Refuse
  } state_e;

  state_e state_q, state_d;
  /* verilator lint_off UNUSEDSIGNAL */  // `read` has gone into the state
  move_t move_q;
  /* verilator lint_on UNUSEDSIGNAL */
  logic  writes;

  assign writes = state_q == Write && may_write_i;

  always_comb begin
    state_d = state_q;
    unique case (state_q)
      Idle: if (start_i) state_d = move_i.fault != FaultNone ? Refuse : move_i.read ? Read : Write;
      Write: if (writes && move_q.last == '0) state_d = Idle;
      Read: if (may_read_i) state_d = Answer;
      default: state_d = Idle;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= rst_ni ? state_d : Idle;
    if (ready_o) begin
      move_q <= move_i;
    end else if (writes) begin
      move_q.target.index <= move_q.target.index + 1'b1;
      move_q.last <= move_q.last - 1'b1;
    end
  end

  assign ready_o = state_q == Idle;
  assign done_o = lanes_read_o || error_o || (writes && move_q.last == '0);
  assign warp_o = move_q.target.warp;

  assign read_o = '{valid: state_q == Read, addr: move_q.target};
  assign write_o = '{halves: {2{state_q == Write}}, addr: move_q.target};
  assign wdata_o = move_q.fill ? {Lanes{move_q.value}} : lanes_data_i;

  assign lanes_read_o = state_q == Answer;
  assign lanes_write_o = writes && !move_q.fill;
  assign error_o = state_q == Refuse;
  assign error_cause_o = move_q.fault;

  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(fault_illegal, error_o && error_cause_o == FaultIllegal)
  `TC_COVER(fault_range, error_o && error_cause_o == FaultRange)
  `TC_COVER(fault_misaligned, error_o && error_cause_o == FaultMisaligned)
  `TC_COVER(fault_divergent, error_o && error_cause_o == FaultDivergent)

endmodule
