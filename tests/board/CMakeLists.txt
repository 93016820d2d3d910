tessera_verilate(Vboard_parts TOP tc_parts_harness OPTIMIZE -O0
                 OPTIONS -v ${CMAKE_CURRENT_SOURCE_DIR}/tc_parts_harness.sv)
tessera_verilate(Vaccelerator TOP tc_accelerator OPTIMIZE -O0 SOURCES ${SHARE_DOTS}
                 PARAMETERS Warps=1 Regs=16 ScratchpadBytes=4096 ProgramSize=16)
tessera_tests(board tessera_verify tessera_board tessera_sim Vboard_parts Vaccelerator)

foreach(setting tc_accelerator:ScratchpadBytes=5000 tc_accelerator:ProgramSize=8
                tc_board:ClockHz=10000000)
  string(REGEX MATCH "(.*):((.*)=.*)" matched ${setting})
  set(name "board: ${CMAKE_MATCH_2} stops elaboration")
  add_test(NAME ${name} WORKING_DIRECTORY ${TESSERA_RTL_DIR}
           COMMAND ${VERILATOR} --lint-only -G${CMAKE_MATCH_2} --top-module ${CMAKE_MATCH_1}
                   -F files.f)
  set_tests_properties(${name} PROPERTIES
                       PASS_REGULAR_EXPRESSION "${CMAKE_MATCH_1}: ${CMAKE_MATCH_3} must be")
endforeach()

tessera_pytest("board: flow and packaging" test_flow.py)
