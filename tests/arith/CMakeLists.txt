tessera_verilate(Vcore TOP tc_core OPTIMIZE -O0)
tessera_verilate(Vnarrow TOP tc_narrow_harness OPTIMIZE -O0
                 OPTIONS -v ${CMAKE_CURRENT_SOURCE_DIR}/tc_narrow_harness.sv)
tessera_tests(arith tessera_sim tessera_io Vcore Vnarrow)

foreach(setting Products=1 Products=17 FracBits=22 FracBits=27 Floor=-20 Floor=-13)
  string(REGEX REPLACE "=.*" "" parameter ${setting})
  add_test(NAME "arith: ${setting} stops elaboration"
           COMMAND ${VERILATOR} --lint-only -G${setting} --top-module tc_dot -F arith/files.f
           WORKING_DIRECTORY ${TESSERA_RTL_DIR})
  set_tests_properties("arith: ${setting} stops elaboration" PROPERTIES
                       PASS_REGULAR_EXPRESSION "USERFATAL[^\n]*tc_dot: ${parameter} must be")
endforeach()
