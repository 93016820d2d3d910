# One dot unit of each generation, and Volta's again with tracing.
tessera_verilate(Vdot_volta TOP tc_dot)
tessera_verilate(Vdot_traced TOP tc_dot TRACE OPTIMIZE -O0)
tessera_verilate(Vdot_ampere TOP tc_dot OPTIMIZE -O1 PARAMETERS Products=8 FracBits=24 Floor=-20)
tessera_verilate(Vdot_hopper TOP tc_dot OPTIMIZE -O1 PARAMETERS Products=16 FracBits=25 Floor=-21)
target_link_libraries(tessera_sim PRIVATE Vdot_volta Vdot_traced Vdot_ampere Vdot_hopper)
