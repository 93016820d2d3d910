# The netlist is generated code: sanitizers and RTL coverage have nothing to find in it.
if(TESSERA_SANITIZE OR TESSERA_COVERAGE)
  return()
endif()

set(netlist ${CMAKE_CURRENT_BINARY_DIR}/tc_dot_netlist.v)
set(scripts ${PROJECT_SOURCE_DIR}/scripts/fpga)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rtl/arith/*)
add_custom_command(
  OUTPUT ${netlist}
  COMMAND ${CMAKE_COMMAND} -E env TESSERA_TOOLS=${TESSERA_TOOLS} BUILD=${PROJECT_BINARY_DIR}
          ${scripts}/dot_netlist.sh ${netlist}
  DEPENDS ${sources} ${scripts}/dot_netlist.sh ${scripts}/common.sh mult18x18d.v
  COMMENT "Synthesising the dot unit for the ECP5" VERBATIM)
tessera_verilate(Vdot_netlist TOP tc_dot_netlist OPTIMIZE -O0 SOURCES ${netlist})
tessera_tests(netlist tessera_dots Vdot_netlist)
