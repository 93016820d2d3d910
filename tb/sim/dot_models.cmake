# One dot unit of each generation.
tessera_verilate(Vdot_volta TOP tc_dot TRACE)
tessera_verilate(Vdot_ampere TOP tc_dot TRACE OPTIMIZE -O1
                 PARAMETERS Products=8 FracBits=24 Floor=-20)
tessera_verilate(Vdot_hopper TOP tc_dot TRACE OPTIMIZE -O1
                 PARAMETERS Products=16 FracBits=25 Floor=-21)
target_link_libraries(tessera_sim PRIVATE Vdot_volta Vdot_ampere Vdot_hopper)
