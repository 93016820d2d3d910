// Turns a window of a matrix into bursts, line by line. A burst ends with its line, or at a multiple
// of 256 bytes, and covers whole chunks. A window starts on a chunk.
//
// The first burst comes up to 20 cycles after the transfer is taken, and then one every other cycle.
// A burst is offered until it is taken, or until run_i falls.
module tc_gemm_bursts
  import tc_gemm_pkg::*;
(
    input logic clk_i,
    input logic run_i,

    input  transfer_t transfer_i,
    output logic      ready_o,     // takes a transfer

    output burst_t burst_o,
    input  logic   taken_i
);

  typedef enum logic [2:0] {
    Idle,
    Start,
    Locate,
    Measure,
    Offer
  } state_e;

  state_e  state_q;
  matrix_t matrix_q;
  span_t lines_q, along_q;  // the window's lines, and its stretch of each
  place_t place_q;
  chunks_t line_address_q, address_q, next_line_address;
  // Each is the number of a last chunk, counted from 0: of the line, of what is left of it, of the
  // room before the next multiple, and of the burst.
  logic [6:0] line_last_q, left_last_q;
  logic [3:0] room_last, burst_last_q;
  logic [7:0] full_elements;  // in this burst, unless the line ends sooner
  logic ends_line_q, last_line_q, located, unused_layout;
  logic [16:0] unused_overflow;  // tc_gemm_check has ruled it out
  chunks_t first_address;

  tc_gemm_locate u_locate (
      .clk_i,
      .start_i  (state_q == Start),
      .address_i(matrix_q.address),
      .stride_i (matrix_q.stride),
      .line_i   (lines_q.first),
      .offset_i (chunk_of(along_q.first, matrix_q.fp32)),
      .done_o   (located),
      .place_o  ({unused_overflow, first_address})
  );

  assign unused_layout = matrix_q.by_column;
  assign room_last = ~address_q[3:0];
  assign full_elements = (8'(burst_last_q) + 1'b1) << (matrix_q.fp32 ? 2 : 3);
  assign next_line_address = line_address_q + matrix_q.stride;

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle: begin
        matrix_q <= transfer_i.matrix;
        {lines_q, along_q} <= transfer_i.matrix.by_column ?
            {transfer_i.window.columns, transfer_i.window.rows} : transfer_i.window;
        place_q <= '{name: transfer_i.name, buffer: transfer_i.buffer, default: '0};
        if (transfer_i.valid) state_q <= Start;
      end
      Start: begin
        line_last_q <= 7'(chunk_of(extent_t'(along_q.length) - 1'b1, matrix_q.fp32));
        state_q <= Locate;
      end
      Locate: begin
        {line_address_q, address_q} <= {2{first_address}};
        left_last_q <= line_last_q;
        if (located) state_q <= Measure;
      end
      Measure: begin
        ends_line_q <= left_last_q <= 7'(room_last);
        burst_last_q <= left_last_q <= 7'(room_last) ? 4'(left_last_q) : room_last;
        last_line_q <= length_t'(place_q.line) + 1'b1 == lines_q.length;
        state_q <= Offer;
      end
      default: begin
        if (taken_i && ends_line_q) begin
          {line_address_q, address_q} <= {2{next_line_address}};
          left_last_q <= line_last_q;
          place_q.line <= place_q.line + 1'b1;
          place_q.position <= '0;
        end else if (taken_i) begin
          address_q <= {address_q[27:4] + 1'b1, 4'd0};
          left_last_q <= left_last_q - 7'(burst_last_q) - 1'b1;
          place_q.position <= place_q.position + index_t'(full_elements);
        end
        if (taken_i) state_q <= burst_o.place.last ? Idle : Measure;
      end
    endcase
    if (!run_i) state_q <= Idle;
  end

  assign ready_o = state_q == Idle;

  always_comb begin
    burst_o.valid = state_q == Offer && run_i;
    burst_o.address = address_q;
    burst_o.last_chunk = burst_last_q;
    burst_o.elements = ends_line_q ? 8'(along_q.length) - 8'(place_q.position) : full_elements;
    burst_o.place = place_q;
    burst_o.place.last = ends_line_q && last_line_q;
  end

endmodule
