// The warps' registers: one read port and one write port, each a whole register wide. The read is
// synchronous, so the storage maps to block RAM.
//
// An mma runs to a fixed timetable, so it always gets both ports. Moves come next, and loads and
// stores take the cycles that are left.

`include "tc_assert.svh"

module tc_regfile
  import tc_pkg::*;
  import tc_warp_pkg::*;
#(
    parameter int Warps = 4,
    parameter int Regs  = 64
) (
    input logic clk_i,
    input logic rst_ni,

    input  reg_read_t mma_read_i,
    input  reg_read_t move_read_i,
    output logic      move_may_read_o,
    input  reg_addr_t store_addr_i,
    output logic      store_may_read_o,
    output reg_t      rdata_o,           // of the last cycle's read

    input  reg_write_t mma_write_i,
    input  reg_t       mma_data_i,
    input  reg_write_t move_write_i,
    input  reg_t       move_data_i,
    output logic       move_may_write_o,
    input  reg_write_t load_write_i,
    input  reg_t       load_data_i,
    output logic       load_may_write_o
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

  reg_addr_t  read_addr;
  reg_write_t write;

  assign read_addr = store_may_read_o ? store_addr_i :
      move_may_read_o ? move_read_i.addr : mma_read_i.addr;
  assign write = load_may_write_o ? load_write_i : move_may_write_o ? move_write_i : mma_write_i;

  for (genvar h = 0; h < 2; h++) begin : gen_half
    // The scoreboard keeps a read that matters off the register that is being written.
    (* no_rw_check *) logic [511:0] words_q[Words];

    always_ff @(posedge clk_i) begin
      rdata_o[16*h+:16] <= words_q[word(read_addr)];
      if (write.halves[h]) begin
        words_q[word(write.addr)] <= load_may_write_o ? load_data_i[16*h+:16] :
            move_may_write_o ? move_data_i[16*h+:16] : mma_data_i[16*h+:16];
      end
    end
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
