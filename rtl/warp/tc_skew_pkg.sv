// tc_layout_pkg for one row at a time.
//
// A register is 8 lines of 8 halfwords. Each line is dealt to 8 banks in an order of its own, so
// that the halfwords of any row of memory lie in 8 different banks, whatever the swizzle. One 8x8
// crossbar of halfwords then does the work of a multiplexer on each of 1,024 bits.

package tc_skew_pkg;

  function automatic logic [2:0] bank(logic [2:0] line, logic [2:0] column);
    return column ^ {line[2] ^ line[1], line[0], line[2]};
  endfunction

  typedef struct packed {
    logic [7:0][2:0] bank;      // of each halfword of the row
    logic [7:0][2:0] halfword;  // of the row, for each bank
    logic [7:0][2:0] line;      // where each bank keeps it
  } route_t;

  localparam int RouteBits = $bits(route_t);

  function automatic logic [RouteBits-1:0] find_route(logic [1:0] swizzle, logic [2:0] row);
    logic [23:0] banks, halfwords, lines;
    logic [5:0] place;  // line and column
    logic [2:0] x, b;
    banks = '0;
    halfwords = '0;
    lines = '0;
    for (int i = 0; i < 8; i++) begin
      x = 3'(i);
      unique case (swizzle)
        tc_warp_pkg::Fp16Direct: place = {row, x};
        tc_warp_pkg::Fp16Transposed: place = {x, row};
        tc_warp_pkg::Fp32Direct: place = {x[1], row, x[2], x[0]};
        tc_warp_pkg::Fp32Transposed: place = {row[0], x[2:1], row[2:1], x[0]};
      endcase
      b = bank(place[5:3], place[2:0]);
      banks[3*x+:3] = b;
      halfwords[3*b+:3] = x;
      lines[3*b+:3] = place[5:3];
    end
    return {banks, halfwords, lines};
  endfunction

  function automatic logic [32*RouteBits-1:0] find_routes();
    logic [32*RouteBits-1:0] routes = '0;
    for (int i = 0; i < 32; i++) routes[i*RouteBits+:RouteBits] = find_route(2'(i / 8), 3'(i));
    return routes;
  endfunction

  /* verilator lint_off UNUSEDPARAM */  // by a wider port
  localparam route_t [3:0][7:0] Routes = find_routes();  // [swizzle][row]
  /* verilator lint_on UNUSEDPARAM */

endpackage
