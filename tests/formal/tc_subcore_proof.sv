// The sub-core's control, under any instructions, lanes, stalls and resets: the barrier, the write
// port, and how the scoreboards are driven. Memory answers only the reads that it has taken.
module tc_subcore_proof
  import tc_pkg::*;
#(
    parameter int Cores   = 2,
    parameter int MemRows = 8
) (
    input logic               clk_i,
    input logic               reset_i,
    input logic               issue_valid_i,
    input logic               issue_warp_i,
    input logic   [Lanes-1:0] issue_lanes_i,
    input instr_t             issue_instr_i,
    input logic               mem_req_ready_i,
    input logic               answer_i
);

  logic started_q = 1'b0;
  logic rst_ni, request, write, answer, answer_taken;
  logic [1:0] ready, released;
  logic [7:0] owed_q;

  assign rst_ni = started_q && !reset_i;
  assign answer = answer_i && owed_q != 0;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    owed_q <= owed_q + 8'(request && mem_req_ready_i && !write) - 8'(answer && answer_taken);
    if (!rst_ni) owed_q <= '0;
  end

  // No control depends on the data, so it is left out.
  tc_subcore #(
      .Cores(Cores),
      .Warps(2),
      .Regs(16),
      .MemRows(MemRows),
      .MaxLoads(2)
  ) u_subcore (
      .clk_i,
      .rst_ni,
      .issue_valid_i,
      .issue_warp_i,
      .issue_lanes_i,
      .issue_instr_i,
      .issue_ready_o(ready),
      .release_o(released),
      .reg_wdata_i('x),
      .mem_req_valid_o(request),
      .mem_req_ready_i,
      .mem_req_write_o(write),
      .mem_rsp_valid_i(answer),
      .mem_rsp_ready_o(answer_taken),
      .mem_rsp_data_i('x)
  );

  // The lanes that the ports have taken since each warp's last release.
  logic [1:0][Lanes-1:0] arrived_q;
  logic [1:0] complete;

  for (genvar w = 0; w < 2; w++) begin : gen_warp
    always_ff @(posedge clk_i) begin
      if (issue_valid_i && issue_warp_i == w && ready[w]) begin
        arrived_q[w] <= arrived_q[w] | issue_lanes_i;
      end
      if (!rst_ni || released[w]) arrived_q[w] <= '0;
    end
    assign complete[w] = &arrived_q[w];
  end

  // A unit has claimed the write port if it offered a write and has now moved on. An mma never waits.
  tc_warp_pkg::reg_write_t mma_q, move_q, load_q, written_q;
  logic running_q, mma_claims, move_claims, load_claims;

  always_ff @(posedge clk_i) begin
    {mma_q, move_q, load_q} <= {u_subcore.mma_write, u_subcore.move_write, u_subcore.load_write};
    written_q <= u_subcore.u_regfile.write;
    running_q <= rst_ni;
  end

  assign mma_claims  = mma_q.halves != 0;
  assign move_claims = move_q.halves != 0 && u_subcore.move_write != move_q;
  assign load_claims = load_q.halves != 0 && u_subcore.load_write != load_q;

  always_comb begin
    if (rst_ni) begin
      barrier : assert ((released & ~complete) == 0);
      reaches_release : cover (released[0] && arrived_q[1] != 0 && !complete[1]);
    end
    if (rst_ni && running_q) begin
      write_port_once : assert (2'(mma_claims) + 2'(move_claims) + 2'(load_claims) <= 1);
      if (mma_claims) write_port_mma : assert (written_q == mma_q);
      if (move_claims) write_port_move : assert (written_q == move_q);
      if (load_claims) write_port_load : assert (written_q == load_q);
      reaches_contest : cover (mma_claims && move_q.halves != 0 && load_q.halves != 0);
    end
  end

  // The last steps of mma that are on their way down the pipeline, before they count as done.
  localparam int Stages = 10 / Cores + 9;

  logic [Stages:1] last;
  logic [Stages:1][2:0] owner;

  for (genvar i = 1; i <= Stages; i++) begin : gen_stage
    tc_warp_pkg::step_t step;
    assign step = u_subcore.u_mma.steps_q[i];
    assign last[i] = &{u_subcore.u_mma.valid_q[i], step.k, step.element, step.upper || Cores == 2};
    assign owner[i] = step.d.warp;
  end

  // What tc_scoreboard_proof takes for granted, beside the scoreboard's own assertions.
  `define TC_BOARD u_subcore.u_issue.gen_warp[w].u_scoreboard

  for (genvar w = 0; w < 2; w++) begin : gen_board
    logic [49:0] next, next_q;
    logic [Stages:0] in_flight;
    logic [1:0] counted;
    logic valid_q, starts, starts_q, waits, reading;

    assign next = {
      `TC_BOARD.factors_i, `TC_BOARD.c_i, `TC_BOARD.d_i, `TC_BOARD.mma_i, `TC_BOARD.writes_i
    };
    assign starts = `TC_BOARD.starts;
    assign waits = `TC_BOARD.waits_for_mma_o || `TC_BOARD.waits_for_memory_o;
    assign reading = `TC_BOARD.mma_reads_q != 0;
    assign counted = {`TC_BOARD.newer_q, `TC_BOARD.older_q};

    always_ff @(posedge clk_i) {valid_q, next_q, starts_q} <= {`TC_BOARD.valid_i, next, starts};

    always_comb begin
      in_flight[0] = u_subcore.mma_stepping && u_subcore.u_mma.step.d.warp == w;
      for (int i = 1; i <= Stages; i++) in_flight[i] = last[i] && owner[i] == w;

      if (rst_ni) begin
        if (starts || u_subcore.u_issue.move_request[w])
          issue_waits : assert (`TC_BOARD.valid_i && !waits);
        if (`TC_BOARD.valid_i && valid_q) issue_holds : assert (next == next_q && !starts_q);
        if (`TC_BOARD.mma_done_i && reading) mma_reads_first : assert (`TC_BOARD.older_q);
        // These two only make the induction go through.
        mma_is_counted : assert ($countones(counted) == $countones(in_flight));
        if (reading) mma_is_stepping : assert (in_flight[0]);
        reaches_two_mma : cover (&counted);
      end
    end
  end

  `undef TC_BOARD

endmodule
