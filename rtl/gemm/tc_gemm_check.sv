// Looks at a command's matrices, one after another, before any byte moves. A line must fit its
// stride, a matrix must lie in memory, and a C at D's address must be laid out as D is.
//
// It starts when enable_i rises, and done_o pulses with the verdict 20 to 90 cycles later.
module tc_gemm_check
  import tc_gemm_pkg::*;
#(
    parameter logic [31:0] MemoryFirst = '0,
    parameter logic [31:0] MemoryLast  = '1
) (
    input  logic     clk_i,
    input  logic     enable_i,
    input  command_t command_i,
    output logic     done_o,
    output cause_e   cause_o
);

  // An address below the memory wraps to one far above it, so one comparison finds both.
  localparam logic [44:0] MemoryChunks = 45'(MemoryLast[31:4]) - 45'(MemoryFirst[31:4]) + 1;

  typedef enum logic [2:0] {
    Select,
    Measure,
    Start,
    Judge,
    Done
  } state_e;

  state_e  state_q;
  matrix_e name_q;
  matrix_t matrix, matrix_q;
  extent_t rows, columns, lines_q, length_q, last_chunk_q;
  logic [44:0] end_chunk;  // the matrix's last, counted from the memory's first
  logic located, unused_layout;
  cause_e cause;

  always_comb begin
    case (name_q)
      MatrixA: {matrix, rows, columns} = {command_i.a, command_i.m, command_i.k};
      MatrixB: {matrix, rows, columns} = {command_i.b, command_i.k, command_i.n};
      MatrixC: {matrix, rows, columns} = {command_i.c, command_i.m, command_i.n};
      default: {matrix, rows, columns} = {command_i.d, command_i.m, command_i.n};
    endcase
  end

  tc_gemm_locate u_locate (
      .clk_i,
      .start_i  (state_q == Start),
      .address_i(matrix_q.address - MemoryFirst[31:4]),
      .stride_i (matrix_q.stride),
      .line_i   (lines_q - 1'b1),
      .offset_i (last_chunk_q),
      .done_o   (located),
      .place_o  (end_chunk)
  );

  assign unused_layout = matrix_q.by_column;

  always_ff @(posedge clk_i) begin
    matrix_q <= matrix;
    lines_q <= matrix.by_column ? columns : rows;
    length_q <= matrix.by_column ? rows : columns;
    last_chunk_q <= chunk_of(length_q - 1'b1, matrix_q.fp32);
  end

  always_comb begin
    cause = NoFailure;
    if (name_q == MatrixC && command_i.c.address == command_i.d.address) begin
      if (command_i.c != command_i.d) cause = BadOverlap;
    end
    if (end_chunk >= MemoryChunks) cause = BadRange;
    if (matrix_q.stride <= chunks_t'(last_chunk_q)) cause = BadStride;
  end

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    case (state_q)
      Select:  state_q <= Measure;
      Measure: state_q <= Start;
      Start:   state_q <= Judge;
      Judge: begin
        cause_o <= cause;
        if (located) state_q <= Done;
      end
      default: begin
        done_o  <= cause_o != NoFailure || name_q == MatrixD;
        state_q <= Select;
        name_q  <= name_q == MatrixB && !command_i.has_c ? MatrixD : matrix_e'(name_q + 1'b1);
      end
    endcase
    if (!enable_i) begin
      state_q <= Select;
      name_q  <= MatrixA;
      done_o  <= 1'b0;
    end
  end

endmodule
