// Where the eight rows of one transfer of a load or a store are. Combinational.

module tc_address
  import tc_pkg::*;
  import tc_warp_pkg::*;
(
    input  row_addr_t       address_i,
    input  row_addr_t       stride_i,
    input  order_e          order_i,
    input  swizzle_e        swizzle_i,
    input  logic      [2:0] transfer_i,
    output rows_t           rows_o
);

  logic fp32, transposed, second;
  logic [2:0] block;
  logic [1:0] line_block, pair_block, major, minor;

  // An FP32 block takes two transfers.
  assign {fp32, transposed} = swizzle_i;
  assign {block, second} = fp32 ? {1'b0, transfer_i} : {transfer_i, 1'b0};

  always_comb begin
    unique case (order_i)
      OrderWide: {line_block, pair_block} = {block[2], block[0], 1'b0, block[1]};
      OrderNarrow: {line_block, pair_block} = {1'b0, block[1], 1'b0, block[0]};
      default: {line_block, pair_block} = {block[1:0], 2'b00};
    endcase
  end

  // The block's place in memory: `major` counts 8 strides, `minor` 8 elements.
  assign {major, minor} = transposed ? {pair_block, line_block} : {line_block, pair_block};

  // The second transfer is the odd lines of a transposed block, or the lower half of a direct one.
  row_addr_t skip;
  assign skip = !second ? '0 : transposed ? stride_i : stride_i << 2;

  assign rows_o.address = address_i + (major[1] ? stride_i << 4 : '0) +
      (major[0] ? stride_i << 3 : '0) + skip + (row_addr_t'(minor) << fp32);
  assign rows_o.pair_step = swizzle_i == Fp32Direct ? stride_i : stride_i << 1;
  assign rows_o.odd_step = fp32 ? row_addr_t'(1) : stride_i;

endmodule
