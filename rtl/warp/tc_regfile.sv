// The warps' registers: one read port and one write port, each as wide as the cores. That is a
// whole register for two cores, and half of one for a lone core. The read is synchronous, so the
// storage maps to block RAM. A lone core's write data comes in the cycle after its write, which
// gives the choice of writer a cycle to cross an FPGA.
//
// An mma runs to a fixed timetable, so it always gets both ports. Moves come next, and loads and
// stores take the cycles that are left.

`include "tc_assert.svh"

module tc_regfile
  import tc_warp_pkg::*;
#(
    parameter int Cores = 2,
    parameter int Warps = 4,
    parameter int Regs  = 64
) (
    input logic clk_i,
    input logic rst_ni,

    input  reg_read_t             mma_read_i,
    input  reg_read_t             move_read_i,
    output logic                  move_may_read_o,
    input  reg_read_t             store_read_i,
    output logic                  store_may_read_o,
    output half_t     [Cores-1:0] rdata_o,           // of the last cycle's read

    input  reg_write_t             mma_write_i,
    input  half_t      [Cores-1:0] mma_data_i,
    input  reg_write_t             move_write_i,
    input  half_t      [Cores-1:0] move_data_i,
    output logic                   move_may_write_o,
    input  reg_write_t             load_write_i,
    input  half_t      [Cores-1:0] load_data_i,
    output logic                   load_may_write_o
);

  localparam int Words = Warps * Regs;
  localparam int RegBits = $clog2(Regs);

  function automatic logic [$clog2(Words)-1:0] word(reg_addr_t addr);
    return $clog2(Words)'({addr.warp, RegBits'(addr.index)});
  endfunction

  assign move_may_read_o  = !mma_read_i.valid;
  assign store_may_read_o = move_may_read_o && !move_read_i.valid;
  assign move_may_write_o = mma_write_i.halves == '0;
  assign load_may_write_o = move_may_write_o && move_write_i.halves == '0;

  /* verilator lint_off UNUSEDSIGNAL */  // the port reads in every cycle, `valid` or not
  reg_read_t  read;
  /* verilator lint_on UNUSEDSIGNAL */
  reg_addr_t  read_addr;
  reg_write_t write;

  assign read = store_may_read_o ? store_read_i : move_may_read_o ? move_read_i : mma_read_i;
  assign read_addr = read.addr;
  assign write = load_may_write_o ? load_write_i : move_may_write_o ? move_write_i : mma_write_i;

  // The scoreboard keeps a read that matters off the register that is being written.
  if (Cores == 2) begin : gen_whole
    for (genvar h = 0; h < 2; h++) begin : gen_half
      (* no_rw_check *) logic [511:0] words_q[Words];

      always_ff @(posedge clk_i) begin
        rdata_o[h] <= words_q[word(read_addr)];
        if (write.halves[h]) begin
          words_q[word(write.addr)] <= load_may_write_o ? load_data_i[h] :
              move_may_write_o ? move_data_i[h] : mma_data_i[h];
        end
      end
    end
  end else begin : gen_halved
    logic writes_q, from_load_q, from_move_q;
    logic [$clog2(Words):0] write_word_q;
    half_t wdata;

    always_ff @(posedge clk_i) begin
      writes_q <= write.halves != '0;
      write_word_q <= {word(write.addr), write.halves[1]};
      {from_load_q, from_move_q} <= {load_may_write_o, move_may_write_o};
    end

    assign wdata = from_load_q ? load_data_i : from_move_q ? move_data_i : mma_data_i;

    // A RAM for each dot unit, so that it can lie beside it.
    for (genvar l = 0; l < 16; l++) begin : gen_lane
      (* no_rw_check *) logic [31:0] words_q[2*Words];

      always_ff @(posedge clk_i) begin
        rdata_o[0][l] <= words_q[{word(read_addr), read.upper}];
        if (writes_q) words_q[write_word_q] <= wdata[l];
      end
    end

    `TC_ASSERT(writes_one_half, write.halves != 2'b11)
  end

  logic [2:0] writers;
  assign writers = {
    |mma_write_i.halves,
    |move_write_i.halves && move_may_write_o,
    |load_write_i.halves && load_may_write_o
  };

  `TC_ASSERT(write_port_has_one_owner, (writers & (writers - 1'b1)) == '0)
  `TC_ASSERT(mma_write_is_never_lost, !writers[2] || write == mma_write_i)
  `TC_COVER(load_waits_for_write_port, |load_write_i.halves && writers[2])
  `TC_COVER(move_waits_for_write_port, |move_write_i.halves && writers[2])
  `TC_COVER(move_waits_for_read_port, move_read_i.valid && mma_read_i.valid)

endmodule
