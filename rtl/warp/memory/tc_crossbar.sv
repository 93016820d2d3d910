// Between the halfwords of one beat of memory and the banks of a block (tc_transpose_pkg), in
// either direction. Each swizzle is a fixed wiring, and the twist is an XOR on the bank's number.
// Combinational.

module tc_crossbar
  import tc_warp_pkg::*;
  import tc_transpose_pkg::*;
#(
    parameter  int MemRows = 8,
    parameter  bit ToBanks = 1'b1,
    localparam int Banks   = 8 * MemRows
) (
    input  logic                       valid_i,    // otherwise a simulator can skip the work
    input  swizzle_e                   swizzle_i,
    input  cell_t                      twist_i,
    input  logic     [Banks-1:0][15:0] data_i,
    output logic     [Banks-1:0][15:0] data_o
);

  localparam int Bits = $clog2(Banks);

  typedef logic [Banks-1:0][15:0] beat_t;

  localparam wiring_t Wiring = find_wiring(MemRows, ToBanks);

  function automatic beat_t wired(beat_t halfwords);
    beat_t result;
    unique case (swizzle_i)
      Fp16Direct: for (int i = 0; i < Banks; i++) result[i] = halfwords[Bits'(Wiring[0][i])];
      Fp16Transposed: for (int i = 0; i < Banks; i++) result[i] = halfwords[Bits'(Wiring[1][i])];
      Fp32Direct: for (int i = 0; i < Banks; i++) result[i] = halfwords[Bits'(Wiring[2][i])];
      Fp32Transposed: for (int i = 0; i < Banks; i++) result[i] = halfwords[Bits'(Wiring[3][i])];
    endcase
    return result;
  endfunction

  // A port of 8 rows has only a first beat, and so no twist.
  function automatic beat_t twisted(beat_t banks);
    beat_t result = banks;
    logic [Bits-1:0] from;
    for (int i = 0; i < Banks; i++) begin
      from = Bits'(i) ^ Bits'(twist_i);
      if (MemRows < 8) result[i] = banks[from];
    end
    return result;
  endfunction

  always_comb begin
    data_o = 'x;
    if (valid_i && ToBanks) data_o = twisted(wired(data_i));
    if (valid_i && !ToBanks) data_o = wired(twisted(data_i));
  end

  logic unused;  // a port of under 8 rows has fewer banks than a block has cells
  assign unused = ^twist_i;

endmodule
