// The instructions that hold their warp until they are done: fill_fragment, read_reg, write_reg,
// and any bad instruction, which is only reported.

`include "tc_assert.svh"

module tc_move
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic clk_i,
    input logic rst_ni,

    output logic  ready_o,
    input  logic  start_i,
    input  move_t move_i,
    output logic  done_o,
    output warp_t warp_o,

    output reg_read_t              read_o,
    input  logic                   may_read_i,
    input  half_t      [Cores-1:0] rdata_i,
    output reg_write_t             write_o,
    output half_t      [Cores-1:0] wdata_o,
    input  logic                   may_write_i,
    input  logic                   may_write_next_i,

    output logic   lanes_read_o,   // `lanes_data_o` is the answer to a read_reg
    output reg_t   lanes_data_o,
    output logic   lanes_write_o,  // `lanes_data_i` is being taken
    input  reg_t   lanes_data_i,
    output logic   error_o,
    output fault_e error_cause_o
);

  // Only a lone core's ports need a second cycle for the upper lanes.
  typedef enum logic [2:0] {
    Idle,
    Write,
    WriteUpper,
    Read,
    ReadUpper,
    Answer,
    Refuse
  } state_e;

  state_e state_q, state_d;
  /* verilator lint_off UNUSEDSIGNAL */  // `read` has gone into the state
  move_t move_q;
  /* verilator lint_on UNUSEDSIGNAL */
  logic writes, written;

  // The lanes give their data once and go on, so the upper half must follow the lower at once.
  // Until that is certain, the lower half is written again.
  assign writes  = state_q == Write && may_write_i && (Cores == 2 || may_write_next_i);
  assign written = Cores == 2 ? writes : state_q == WriteUpper;

  always_comb begin
    state_d = state_q;
    unique case (state_q)
      Idle: if (start_i) state_d = move_i.fault != FaultNone ? Refuse : move_i.read ? Read : Write;
      Write, WriteUpper: begin
        if (written) state_d = move_q.last == '0 ? Idle : Write;
        else if (writes) state_d = WriteUpper;
      end
      Read: if (may_read_i) state_d = Cores == 2 ? Answer : ReadUpper;
      ReadUpper: if (may_read_i) state_d = Answer;
      default: state_d = Idle;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= rst_ni ? state_d : Idle;
    if (ready_o) begin
      move_q <= move_i;
    end else if (written) begin
      move_q.target.index <= move_q.target.index + 1'b1;
      move_q.last <= move_q.last - 1'b1;
    end
  end

  reg_t data;
  assign data = move_q.fill ? {Lanes{move_q.value}} : lanes_data_i;

  if (Cores == 2) begin : gen_whole
    assign lanes_data_o = rdata_i;
    assign wdata_o = data;
  end else begin : gen_halved
    half_t lower_q, upper_q;
    logic lower_due_q;

    always_ff @(posedge clk_i) begin
      lower_due_q <= state_q == Read;
      if (lower_due_q) lower_q <= rdata_i;
      upper_q <= data[31:16];
      wdata_o <= state_q == WriteUpper ? upper_q : data[15:0];
    end

    assign lanes_data_o = {rdata_i, lower_q};
  end

  assign ready_o = state_q == Idle;
  assign done_o  = lanes_read_o || error_o || (writes && move_q.last == '0);
  assign warp_o  = move_q.target.warp;

  logic reading, writing, upper;

  assign reading = state_q inside {Read, ReadUpper};
  assign writing = state_q inside {Write, WriteUpper};
  assign upper = state_q inside {ReadUpper, WriteUpper};
  assign read_o = '{valid: reading, upper: upper, addr: move_q.target};
  assign write_o = '{halves: writing ? lanes_of(Cores, upper) : '0, addr: move_q.target};

  assign lanes_read_o = state_q == Answer;
  assign lanes_write_o = writes && !move_q.fill;
  assign error_o = state_q == Refuse;
  assign error_cause_o = move_q.fault;

  `TC_ASSERT(upper_half_follows, state_q != WriteUpper || may_write_i)
  `TC_ASSERT(starts_when_ready, !start_i || ready_o)
  `TC_COVER(lower_half_written_again, state_q == Write && may_write_i && !writes)
  `TC_COVER(halves_read_apart, state_q == ReadUpper && !may_read_i)
  `TC_COVER(fault_illegal, error_o && error_cause_o == FaultIllegal)
  `TC_COVER(fault_range, error_o && error_cause_o == FaultRange)
  `TC_COVER(fault_misaligned, error_o && error_cause_o == FaultMisaligned)
  `TC_COVER(fault_divergent, error_o && error_cause_o == FaultDivergent)

endmodule
