// The types that the sub-core's blocks exchange. Internal: these may change in any release.

package tc_warp_pkg;

  typedef logic [2:0] warp_t;
  typedef logic [7:0] index_t;  // a register of one warp
  typedef logic [15:0][31:0] half_t;  // lanes 0..15 or 16..31; the register ports carry one a core

  typedef struct packed {
    warp_t  warp;
    index_t index;
  } reg_addr_t;

  typedef struct packed {
    logic      valid;
    logic      upper;  // the half, for a lone core
    reg_addr_t addr;
  } reg_read_t;

  typedef struct packed {
    logic [1:0] halves;  // lanes 16..31 and lanes 0..15; neither when there is no write
    reg_addr_t  addr;
  } reg_write_t;

  // The `halves` of a write that fills the port.
  function automatic logic [1:0] lanes_of(int cores, logic upper);
    return cores == 2 ? 2'b11 : {upper, !upper};
  endfunction

  typedef enum logic [1:0] {
    UnitMma,
    UnitMemory,
    UnitMove     // fill, register reads and writes, and the reporting of faults
  } unit_e;

  // The two factors of a product. 8x32x16 is 32x8x16 transposed, with A and B exchanged, so that
  // the datapath knows only a "wide" factor (A: 2 or 4 blocks across) and a "narrow" one.
  typedef struct packed {
    warp_t  warp;
    index_t wide;
    index_t narrow;
    index_t c;
    index_t d;
    logic   oblong;   // 4x1 blocks of result, not 2x2
    logic   c_fp32;
    logic   d_fp32;
    logic   chained;  // C is the previous mma's D, which is still in the tensor cores
  } mma_t;

  // One cycle's work for the tensor cores. It travels beside the data from read to write-back.
  typedef struct packed {
    logic [1:0] k;        // which four of the 16 products
    logic [2:0] element;  // of every lane's accumulator
    logic       upper;    // a lone core does lanes 0..15, then lanes 16..31
    logic       oblong;
    logic       c_fp32;
    logic       d_fp32;
    logic       chained;
    reg_addr_t  d;
  } step_t;

  // The entries of the operand buffers that hold a step's factors.
  /* verilator lint_off UNUSEDSIGNAL */  // the rest of the step
  function automatic logic [1:0] wide_entry(step_t step);
    return {step.element[2] || !step.oblong, step.element[1]};
  endfunction

  function automatic logic narrow_entry(step_t step);
    return step.element[2] || step.oblong;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Which operand buffer takes the register that is being read.
  typedef struct packed {
    logic       wide;
    logic       narrow;
    logic [1:0] entry;
    logic       k_half;
    logic       upper;
  } capture_t;

  // How eight rows of memory map to register bits (tc_layout_pkg).
  typedef enum logic [1:0] {
    Fp16Direct,
    Fp16Transposed,
    Fp32Direct,
    Fp32Transposed
  } swizzle_e;

  // The order in which a fragment's registers walk its 8x8 blocks.
  typedef enum logic [1:0] {
    OrderWide,    // down, then across, in squares of four
    OrderNarrow,  // across, then down
    OrderColumn   // down
  } order_e;

  // The registers of a load or a store. Each one takes a transfer of eight rows.
  typedef struct packed {
    reg_addr_t  first;
    logic [2:0] last;     // registers less one
    swizzle_e   swizzle;
  } span_t;

  typedef struct packed {
    logic              store;
    span_t             span;
    order_e            order;
    tc_pkg::row_addr_t address;
    tc_pkg::row_addr_t stride;
  } access_t;

  // Row r of a transfer is at `address + r / 2 * pair_step + r % 2 * odd_step`.
  typedef struct packed {
    tc_pkg::row_addr_t address;
    tc_pkg::row_addr_t pair_step;
    tc_pkg::row_addr_t odd_step;
  } rows_t;

  typedef struct packed {
    tc_pkg::fault_e fault;
    logic           read;    // a read_reg
    logic           fill;    // otherwise a write_reg
    reg_addr_t      target;
    logic [2:0]     last;    // registers less one
    logic [31:0]    value;
  } move_t;

  // What tc_decode learns from an instruction, beside its register masks.
  typedef struct packed {
    tc_pkg::fault_e fault;
    logic           writes;   // `d` is written, not read
    logic [2:0]     last;     // registers at `d`, less one
    swizzle_e       swizzle;
    order_e         order;
  } decoded_t;

endpackage
