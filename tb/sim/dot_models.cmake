# Each distinct dot unit of docs/numerics.md. Only the first two run long enough to repay an
# optimiser.
function(dot_model name optimize products frac_bits floor a b)
  tessera_verilate(Vdot_${name} TOP tc_dot FOLDER arith TRACE OPTIMIZE ${optimize}
                   PARAMETERS Products=${products} FracBits=${frac_bits} Floor=${floor}
                              "FormatA=\"${a}\"" "FormatB=\"${b}\"")
  target_link_libraries(tessera_dots PRIVATE Vdot_${name})
endfunction()

dot_model(volta        -O2  4 23 -19 fp16 fp16)
dot_model(ampere       -O1  8 24 -20 fp16 fp16)
dot_model(ampere_bf16  -O0  8 24 -20 bf16 bf16)
dot_model(ampere_tf32  -O0  4 24 -20 tf32 tf32)
dot_model(ada_e4m3     -O0 16 13 -20 e4m3 e4m3)
dot_model(ada_e5m2     -O0 16 13 -20 e5m2 e5m2)
dot_model(ada_mixed    -O0 16 13 -20 e4m3 e5m2)
dot_model(hopper       -O0 16 25 -21 fp16 fp16)
dot_model(hopper_bf16  -O0 16 25 -21 bf16 bf16)
dot_model(hopper_tf32  -O0  8 25 -21 tf32 tf32)
dot_model(hopper_e4m3  -O0 32 13 -21 e4m3 e4m3)
dot_model(hopper_e5m2  -O0 32 13 -21 e5m2 e5m2)
dot_model(hopper_mixed -O0 32 13 -21 e4m3 e5m2)
