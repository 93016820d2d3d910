// The tensor core among its memories. A step moves down `steps`, one place a cycle, and each part
// looks at the place that tc_gemm_pkg's timetable gives it. Nothing here ever stalls.
//
//   piece --+--> A's slots --> a --.
//           +--> B's slots --> b --+--> tc_core --.
//           '--> the banks --> c --'              |
//                  |  ^---------------------------'
//                  '--> picked
module tc_gemm_multiply
  import tc_gemm_pkg::*;
#(
    parameter int BlockRows = 128,
    parameter int BlockColumns = 256,
    parameter int SliceDepth = 32,
    parameter int PieceWidth = 64
) (
    input logic     clk_i,
    input logic     rst_ni,
    input logic     run_i,
    input command_t command_i,

    input  piece_t piece_i,
    output event_t arrived_o,  // a slot is full
    output event_t loaded_o,   // a bank has its C

    input  step_t  step_i,
    output event_t summed_o, // a bank has its D

    input  pick_t        pick_i,
    output logic  [31:0] picked_o
);

  step_t [AtResult:0] steps;
  step_t [AtResult:1] steps_q;

  assign steps = {steps_q, step_i};

  always_ff @(posedge clk_i) begin
    steps_q <= steps[AtResult-1:0];
    if (!run_i) for (int i = 1; i <= AtResult; i++) steps_q[i].valid <= 1'b0;
  end

  place_t place;
  logic   ends_transfer;

  assign place = piece_i.place;
  assign ends_transfer = piece_i.valid && place.last;
  assign arrived_o = '{valid: ends_transfer && place.name == MatrixB, which: place.buffer};
  assign loaded_o = '{valid: ends_transfer && place.name == MatrixC, which: place.buffer};
  assign summed_o = '{
          valid: steps[AtResult].valid && steps[AtResult].last,
          which: steps[AtResult].bank
      };

  logic [3:0][3:0][15:0] a, b;
  logic [3:0][3:0][31:0] c, d;

  tc_gemm_operands #(
      .Side      (BlockRows),
      .SliceDepth(SliceDepth),
      .PieceWidth(PieceWidth)
  ) u_a (
      .clk_i,
      .along_k_i (!command_i.a.by_column),
      .write_i   (piece_i.valid && place.name == MatrixA),
      .place_i   (place),
      .data_i    (piece_i.data[PieceWidth-1:0]),
      .read_i    (1'b1),
      .slot_i    (steps[AtOperandRead].slot),
      .side_i    (steps[AtOperandRead].row),
      .k_i       (steps[AtOperandRead].k),
      .within_k_i(steps[AtOperandRead+1].within_k),
      .tile_o    (a)
  );

  tc_gemm_operands #(
      .Side      (BlockColumns),
      .SliceDepth(SliceDepth),
      .PieceWidth(PieceWidth)
  ) u_b (
      .clk_i,
      .along_k_i (command_i.b.by_column),
      .write_i   (piece_i.valid && place.name == MatrixB),
      .place_i   (place),
      .data_i    (piece_i.data[PieceWidth-1:0]),
      .read_i    (1'b1),
      .slot_i    (steps[AtOperandRead].slot),
      .side_i    (steps[AtOperandRead].column),
      .k_i       (steps[AtOperandRead].k),
      .within_k_i(steps[AtOperandRead+1].within_k),
      .tile_o    (b)
  );

  // As in mma_sync, the sums are FP32 unless C and D are both FP16, and C enters in its own format.
  logic sums_fp32, addend_fp32_q, sums_fp32_q, unused;

  assign sums_fp32 = command_i.d.fp32 || command_i.has_c && command_i.c.fp32;

  always_ff @(posedge clk_i) begin
    addend_fp32_q <= steps[AtAddend-1].first && command_i.has_c ? command_i.c.fp32 : sums_fp32;
    sums_fp32_q   <= sums_fp32;
  end

  logic unused_valid;  // `steps` says the same
  assign unused = ^{command_i, piece_i.data};

  tc_core #(
      .LateC(1'b1)
  ) u_core (
      .clk_i,
      .rst_ni,
      .valid_i (steps[AtOperands].valid),
      .a_i     (a),
      .b_i     (b),
      .c_i     (c),
      .c_fp32_i(addend_fp32_q),
      .d_fp32_i(sums_fp32_q),
      .valid_o (unused_valid),
      .d_o     (d)
  );

  // C gets a cycle to cross the chip. Its block's first step is further behind than that.
  logic load_q;
  pick_t load_place_q;
  logic [31:0] load_data_q;

  always_ff @(posedge clk_i) begin
    load_q <= piece_i.valid && place.name == MatrixC;
    load_place_q <= pick_at(place.buffer, place.line, place.position, command_i.c.by_column);
    load_data_q <= piece_i.data[31:0];
  end

  tc_gemm_sums #(
      .BlockRows   (BlockRows),
      .BlockColumns(BlockColumns)
  ) u_sums (
      .clk_i,
      .read_i      (steps[AtSumRead-1]),
      .zero_i      (steps[AtSumRead-1].first && !command_i.has_c),
      .addend_o    (c),
      .write_i     (steps[AtResult]),
      .result_i    (d),
      .load_i      (load_q),
      .load_place_i(load_place_q),
      .load_data_i (load_data_q),
      .pick_i,
      .picked_o
  );

endmodule
