// One warp's registers that instructions in flight have yet to read or write, and whether the
// warp's next instruction must wait for them.
//
// The answer comes from registers. In an instruction's first cycle it is therefore "wait" unless
// nothing at all is in flight; after that it is a cycle old, which is safe as hazards only clear.
//
// One mma never waits for another's reads, or to overwrite its result: they share a pipeline of
// fixed length. Fills and register moves have no entry here, since they hold their warp at the
// barrier until they are done. Memory needs none either: the one port keeps accesses in order.

`include "tc_assert.svh"

module tc_scoreboard
  import tc_warp_pkg::*;
#(
    parameter int Regs = 64
) (
    input logic clk_i,
    input logic rst_ni,

    // The next instruction, which keeps `valid_i` low for a cycle after it starts.
    input  logic            valid_i,
    input  logic [Regs-1:0] factors_i,
    input  logic [Regs-1:0] c_i,
    input  logic [Regs-1:0] d_i,
    input  logic            mma_i,
    input  logic            writes_i,
    input  logic            chained_i,          // its C does not come from the registers
    output logic            waits_for_mma_o,
    output logic            waits_for_memory_o,

    // It starts.
    input logic start_mma_i,
    input logic start_load_i,
    input logic start_store_i,

    // Earlier ones get on.
    input logic mma_read_i,  // the newest mma has read all of its sources
    input logic mma_done_i,  // this warp's oldest mma is about to write its last register
    input logic store_read_i,
    input logic loaded_i,
    input index_t loaded_index_i
);

  // At most two mma are in flight: a newer one, and an older one that has only writes left.
  logic [Regs-1:0] mma_reads_q, newer_writes_q, older_writes_q, store_reads_q, load_writes_q;
  logic newer_q, older_q;

  logic [Regs-1:0] mma_writes;
  logic mma_factor, mma_c, mma_d, mma_source, load_use, store_source;

  assign mma_writes = newer_writes_q | older_writes_q;

  assign mma_factor = |(factors_i & mma_writes);
  assign mma_c = |(c_i & mma_writes);
  assign mma_d = |(d_i & mma_writes) && !mma_i;
  assign mma_source = |(d_i & mma_reads_q) && writes_i && !mma_i;
  assign load_use = |((factors_i | c_i | d_i) & load_writes_q);
  assign store_source = |(d_i & store_reads_q) && writes_i;

  logic waits_for_mma_q, waits_for_c_q;

  always_ff @(posedge clk_i) begin
    waits_for_mma_q <= valid_i ? mma_factor || mma_d || mma_source : newer_q;
    waits_for_c_q <= valid_i && mma_c;
    waits_for_memory_o <= valid_i ? load_use || store_source : |(load_writes_q | store_reads_q);
  end

  assign waits_for_mma_o = waits_for_mma_q || (waits_for_c_q && !chained_i);

  logic newer_stays;
  assign newer_stays = newer_q && !(mma_done_i && !older_q);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      newer_q <= 1'b0;
      older_q <= 1'b0;
      newer_writes_q <= '0;
      older_writes_q <= '0;
    end else if (start_mma_i) begin
      newer_q <= 1'b1;
      older_q <= newer_stays;
      newer_writes_q <= d_i;
      older_writes_q <= newer_stays ? newer_writes_q : '0;
    end else if (mma_done_i) begin
      newer_q <= newer_stays;
      older_q <= 1'b0;
      newer_writes_q <= newer_stays ? newer_writes_q : '0;
      older_writes_q <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || mma_read_i) mma_reads_q <= '0;
    else if (start_mma_i) mma_reads_q <= factors_i | c_i;

    if (!rst_ni) store_reads_q <= '0;
    else if (start_store_i) store_reads_q <= d_i;
    else if (store_read_i) store_reads_q <= '0;

    if (!rst_ni) load_writes_q <= '0;
    else begin
      load_writes_q <= load_writes_q & ~(Regs'(loaded_i) << loaded_index_i) |
          (start_load_i ? d_i : '0);
    end
  end

  logic starts, hazard;
  assign hazard = mma_factor || (mma_c && !chained_i) || mma_d || mma_source || load_use ||
      store_source;
  assign starts = start_mma_i || start_load_i || start_store_i;

  `TC_ASSERT(never_starts_on_a_hazard, !(starts && hazard))
  `TC_ASSERT(at_most_two_mma, !(start_mma_i && older_q))
  `TC_ASSERT(done_mma_was_started, !mma_done_i || newer_q)
  `TC_ASSERT(one_mma_reads, !start_mma_i || (mma_reads_q == '0 && !mma_read_i))
  `TC_ASSERT(one_store_reads, !start_store_i || store_reads_q == '0 || store_read_i)
  `TC_ASSERT(loaded_was_pending, !loaded_i || |(load_writes_q & Regs'(1) << loaded_index_i))
  `TC_COVER(hazard_factor_pending, valid_i && mma_factor)
  `TC_COVER(hazard_c_pending, valid_i && mma_c)
  `TC_COVER(hazard_store_of_pending_result, valid_i && mma_d && !writes_i)
  `TC_COVER(hazard_overwrite_pending_result, valid_i && mma_d && writes_i)
  `TC_COVER(hazard_overwrite_mma_source, valid_i && mma_source)
  `TC_COVER(hazard_load_pending, valid_i && load_use)
  `TC_COVER(hazard_overwrite_store_source, valid_i && store_source)
  `TC_COVER(hazard_older_mma, valid_i && !mma_i && |(d_i & older_writes_q))
  `TC_COVER(d_overlaps_factor, start_mma_i && |(d_i & factors_i))
  `TC_COVER(d_overlaps_part_of_c, start_mma_i && |(d_i & c_i) && d_i != c_i)
  `TC_COVER(chained_mma, start_mma_i && chained_i)

endmodule
