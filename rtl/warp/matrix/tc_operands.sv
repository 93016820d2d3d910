// One slice's operand buffers. They keep A and B as the read port brings them (stage `capture`),
// and give each step its vectors (stages `fetch` and `pick`).
//
// A register holds 8 lines of 8 k, four lanes to a line, so a half-warp has 4 lines. A step takes
// four k of all 4 lines of A, and of the even or the odd lines of B.
//
// Every register of a factor has its own entry. The timetable refills the entries of one half of k
// while the steps use the other's.

module tc_operands
  import tc_warp_pkg::*;
  import tc_timetable_pkg::*;
#(
    parameter int Cores = 2
) (
    input logic              clk_i,
    input operands_control_t control_i,
    input halfwarp_t         rdata_i,

    output vector_t [3:0] rows_o,    // of A
    output vector_t [1:0] columns_o  // of B
);

  localparam int Passes = passes(Cores);
  localparam int ABits = $clog2(8 * Passes);
  localparam int BBits = $clog2(4 * Passes);

  vector_t [1:0] a[4], b[4];  // [line][lower or higher four k]

  for (genvar line = 0; line < 4; line++) begin : gen_line
    vector_t [1:0] a_word, b_word;

    tc_ram #(
        .Width($bits(a_word)),
        .Depth(2 ** ABits)
    ) u_a (
        .clk_i,
        .write_i(control_i.capture_a),
        .write_address_i(ABits'({control_i.capture_upper, control_i.capture_offset})),
        .write_data_i(rdata_i[4*line+:4]),
        .read_i(control_i.fetch),
        .read_address_i(ABits'({control_i.fetch_upper, control_i.fetch_a})),
        .read_data_o(a_word)
    );

    tc_ram #(
        .Width($bits(b_word)),
        .Depth(2 ** BBits)
    ) u_b (
        .clk_i,
        .write_i(control_i.capture_b),
        .write_address_i(BBits'({control_i.capture_upper, control_i.capture_offset[1:0]})),
        .write_data_i(rdata_i[4*line+:4]),
        .read_i(control_i.fetch),
        .read_address_i(BBits'({control_i.fetch_upper, control_i.fetch_b})),
        .read_data_o(b_word)
    );

    tc_delay #(
        .Width ($bits(a_word)),
        .Cycles(relay(Cores))
    ) u_a_relay (
        .clk_i,
        .enable_i(1'b1),
        .data_i  (a_word),
        .data_o  (a[line])
    );

    tc_delay #(
        .Width ($bits(b_word)),
        .Cycles(relay(Cores))
    ) u_b_relay (
        .clk_i,
        .enable_i(1'b1),
        .data_i  (b_word),
        .data_o  (b[line])
    );

    assign rows_o[line] = control_i.pick_k ? a[line][1] : a[line][0];
  end

  for (genvar j = 0; j < 2; j++) begin : gen_column
    vector_t [1:0] column;
    assign column = control_i.pick_odd ? b[2*j+1] : b[2*j];
    assign columns_o[j] = control_i.pick_k ? column[1] : column[0];
  end

endmodule
