// Between eight rows of memory and the two halves of a register.
//
// Lane 4r + j holds the elements 2j and 2j + 1 of line r of an 8x8 block: both in one register
// for FP16, the even and the odd ones in two registers for FP32.
//
//   Fp16Direct      a row of memory is a line, so the bits are already in place
//   Fp16Transposed  a row holds one element of every line
//   Fp32Transposed  a pair of rows holds one element of every line; four pairs fill a register
//   Fp32Direct      a pair of rows is a line; four pairs fill the same half of two registers, and
//                   those stand here for the two halves of one

package tc_layout_pkg;

  // These index plain vectors by constants, which simulates far faster than nested arrays.
  function automatic tc_pkg::reg_t transpose(logic [1023:0] block);
    tc_pkg::reg_t result;
    for (int r = 0; r < 8; r++) begin
      for (int j = 0; j < 4; j++) begin
        result[4*r+j] = {block[128*(2*j+1)+16*r+:16], block[128*(2*j)+16*r+:16]};
      end
    end
    return result;
  endfunction

  function automatic tc_pkg::reg_t to_register(tc_warp_pkg::swizzle_e swizzle, tc_pkg::reg_t rows);
    tc_pkg::reg_t result;
    unique case (swizzle)
      tc_warp_pkg::Fp16Direct: result = rows;
      tc_warp_pkg::Fp16Transposed: result = transpose(rows);
      tc_warp_pkg::Fp32Direct: for (int l = 0; l < 32; l++) result[l] = rows[2*(l%16)+l/16];
      tc_warp_pkg::Fp32Transposed: for (int l = 0; l < 32; l++) result[l] = rows[8*(l%4)+l/4];
    endcase
    return result;
  endfunction

  function automatic tc_pkg::reg_t to_memory(tc_warp_pkg::swizzle_e swizzle, tc_pkg::reg_t value);
    tc_pkg::reg_t result;
    unique case (swizzle)
      tc_warp_pkg::Fp16Direct: result = value;
      tc_warp_pkg::Fp16Transposed: result = transpose(value);
      tc_warp_pkg::Fp32Direct: for (int w = 0; w < 32; w++) result[w] = value[16*(w%2)+w/2];
      tc_warp_pkg::Fp32Transposed: for (int w = 0; w < 32; w++) result[w] = value[4*(w%8)+w/8];
    endcase
    return result;
  endfunction

endpackage
