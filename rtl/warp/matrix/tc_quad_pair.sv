// The operand buffers for one of m8n8k4's four products. It belongs to a quad, four neighbouring
// lanes, in each half-warp. A quad holds 4 rows of A, C and D, and 4 of B's 8 columns
// (docs/instructions.md).
//
// The registers are kept as they arrive (stage `capture`). With the first step, A and B move to a
// second buffer, which makes room for the next mma's. Each lane then gets the row and the column of
// its element at stage `dots`, and the word with its C at stage `c`.

module tc_quad_pair
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic                      clk_i,
    input quad_control_t             control_i,
    input quad_t         [Cores-1:0] captured_i,

    // For each slice. Under another mma nobody looks at these, so a simulator need not find them.
    output vector_t [Cores-1:0][3:0] a_o,
    output vector_t [      3:0]      b_o,
    output quad_t   [Cores-1:0]      c_o
);

  capture_t capture;
  step_t dots, c;

  assign {capture, dots, c} = control_i;

  // ---- Capture. A1, and C's second register, are needed in the very cycle of their arrival.

  logic [1:0] halves;  // that are being captured
  logic a_arrives, c_arrives, begins;
  quad_t a_q[2][2], b_q[2][2], c_q[2][8];  // [half-warp][register]
  quad_t [1:0] rows_q[2], columns_q[2];  // the second buffer

  assign halves = capture.mma884 ? served(Cores, capture.upper) : '0;
  assign a_arrives = capture.mma884 && {capture.operand, capture.offset} == A1;
  assign c_arrives = capture.mma884 && {capture.operand, capture.offset} == C1;
  assign begins = is_884(dots.kind) && dots.element == '0 && !dots.upper;

  function automatic quad_t [1:0] arrived_a(logic half);
    return {a_arrives ? captured_i[half&&Cores==2] : a_q[half][1], a_q[half][0]};
  endfunction

  for (genvar h = 0; h < 2; h++) begin : gen_half
    always_ff @(posedge clk_i) begin
      if (halves[h]) begin
        if (capture.operand == OperandA) a_q[h][capture.offset[0]] <= captured_i[h%Cores];
        if (capture.operand == OperandB) b_q[h][capture.offset[0]] <= captured_i[h%Cores];
        if (capture.operand == OperandC) c_q[h][capture.offset] <= captured_i[h%Cores];
      end
      if (begins) begin
        rows_q[h] <= arrived_a(1'(h));
        columns_q[h] <= {b_q[h][1], b_q[h][0]};
      end
    end
  end

  // ---- A lane's element. In FP16, lane t of a quad has row t, and element e has column e. In FP32,
  // lanes and elements both choose: the row is {e[1], t[0]}, and the column {e[2], t[1], e[0]}.

  // A lane's two registers hold one line of its quad's 4x4 block, or one k of all four lines.
  function automatic vector_t [3:0] lines(quad_t [1:0] registers, logic transposed);
    vector_t [3:0] held, turned;
    for (int t = 0; t < 4; t++) held[t] = {registers[1][t], registers[0][t]};
    for (int t = 0; t < 4; t++) turned[t] = {held[3][t], held[2][t], held[1][t], held[0][t]};
    return transposed ? turned : held;
  endfunction

  function automatic vector_t [3:0] rows_for(logic half);
    vector_t [3:0] rows;
    rows = lines(begins ? arrived_a(half) : rows_q[half], dots.a_col_major);
    return dots.d_fp32 ? {2{dots.element[1] ? rows[3:2] : rows[1:0]}} : rows;
  endfunction

  function automatic vector_t [3:0] columns_for(logic [2:0] e);
    vector_t [3:0] columns;
    vector_t low, high;
    columns = lines(begins ? {b_q[0][1], b_q[0][0]} : columns_q[e[2]], !dots.b_col_major);
    {high, low} = e[0] ? {columns[3], columns[1]} : {columns[2], columns[0]};
    return dots.d_fp32 ? {high, high, low, low} : {4{e[1] ? high : low}};
  endfunction

  // C is where D will be, unless it is FP16 and D is FP32. Then it lies in the lane of its row, and
  // in an even or an odd register, according to its column.
  function automatic quad_t c_for(logic half, logic [2:0] e);
    quad_t even, odd;
    even = c_q[half][c.c_fp32?e : {1'b0, e[2], e[1]&&!c.d_fp32}];
    odd  = c_arrives ? captured_i[half&&Cores==2] : c_q[half][{1'b0, e[2], 1'b1}];
    return c.c_fp32 == c.d_fp32 ? even : e[1] ? {odd[3:2], even[3:2]} : {odd[1:0], even[1:0]};
  endfunction

  always_comb begin
    a_o = 'x;
    b_o = 'x;
    c_o = 'x;
    if (is_884(dots.kind)) begin
      for (int s = 0; s < Cores; s++) a_o[s] = rows_for(serves_upper(Cores, s, dots.upper));
      b_o = columns_for(dots.element);
    end
    if (is_884(c.kind)) begin
      for (int s = 0; s < Cores; s++) c_o[s] = c_for(serves_upper(Cores, s, c.upper), c.element);
    end
  end

  logic unused;  // the rest of the steps is for the lanes
  assign unused = ^{dots, c};

endmodule
