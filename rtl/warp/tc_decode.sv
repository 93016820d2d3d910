// Checks an instruction, and finds the registers that it uses. Combinational.

module tc_decode
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Regs = 64
) (
    /* verilator lint_off UNUSEDSIGNAL */  // only the low bits of address and stride matter here
    input  instr_t              instr_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output decoded_t            decoded_o,
    output logic     [Regs-1:0] factors_o,  // mma's A and B
    output logic     [Regs-1:0] c_o,        // mma's C
    output logic     [Regs-1:0] d_o
);

  // `last` is a fragment's length less one: 0, 1, 3 or 7.
  function automatic logic [Regs-1:0] mask(index_t first, logic [2:0] last);
    return Regs'({{4{last[2]}}, {2{last[1]}}, last[0], 1'b1}) << first;
  endfunction

  function automatic logic outside(index_t first, logic [2:0] last);
    return 9'(first) + 9'(last) >= 9'(Regs);
  endfunction

  logic mma, memory, single, swapped, transposed;
  logic illegal, out_of_range, misaligned;
  logic [2:0] a_last, b_last, c_last, d_last;
  role_e role;

  assign mma = instr_i.op == OpMma;
  assign memory = instr_i.op inside {OpLoad, OpStore};
  assign single = instr_i.op inside {OpReadReg, OpWriteReg};
  assign swapped = instr_i.shape == Shape8x32;
  assign role = mma ? RoleAcc : instr_i.role;

  assign a_last = {instr_i.shape == Shape32x8, !swapped, 1'b1};
  assign b_last = {swapped, instr_i.shape != Shape32x8, 1'b1};
  assign c_last = {instr_i.c_fp32, 2'b11};

  always_comb begin
    if (single) d_last = 3'd0;
    else if (role == RoleA) d_last = a_last;
    else if (role == RoleB) d_last = b_last;
    else d_last = {instr_i.d_fp32, 2'b11};
  end

  assign factors_o = mma ? mask(instr_i.a, a_last) | mask(instr_i.b, b_last) : '0;
  assign c_o = mma ? mask(instr_i.c, c_last) : '0;
  assign d_o = mask(instr_i.d, d_last);

  logic bad_fragment, bad_source;
  assign bad_fragment = instr_i.shape > Shape8x32 || role > RoleAcc ||
      (role != RoleAcc && instr_i.d_fp32);
  assign bad_source = |{outside(
      instr_i.a, a_last
  ), outside(
      instr_i.b, b_last
  ), outside(
      instr_i.c, c_last
  )};

  assign illegal = instr_i.op > OpWriteReg || (!single && bad_fragment);
  assign out_of_range = outside(instr_i.d, d_last) || (mma && bad_source);
  assign misaligned = memory && (instr_i.address[3:0] | instr_i.stride[3:0]) != '0;

  // A register's lines are the matrix's rows, except for B and for 8x32's accumulator.
  assign transposed = instr_i.col_major ^ (role == RoleB || (role == RoleAcc && swapped));

  always_comb begin
    if (illegal) decoded_o.fault = FaultIllegal;
    else if (out_of_range) decoded_o.fault = FaultRange;
    else if (misaligned) decoded_o.fault = FaultMisaligned;
    else decoded_o.fault = FaultNone;

    if (role == RoleAcc && instr_i.shape != Shape16x16) decoded_o.order = OrderColumn;
    else if (role == (swapped ? RoleA : RoleB)) decoded_o.order = OrderNarrow;
    else decoded_o.order = OrderWide;

    decoded_o.writes = !(instr_i.op inside {OpStore, OpReadReg});
    decoded_o.last = d_last;
    decoded_o.swizzle = swizzle_e'({instr_i.d_fp32, transposed});
  end

endmodule
