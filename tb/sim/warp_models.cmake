set(SHARE_DOTS ${CMAKE_CURRENT_SOURCE_DIR}/share_dots.vlt CACHE INTERNAL "")
set(HIDE_DOTS ${CMAKE_CURRENT_SOURCE_DIR}/hide_dots.vlt CACHE INTERNAL "")

tessera_verilate(Vsubcore TOP tc_subcore SOURCES ${SHARE_DOTS})
tessera_verilate(Vsubcore_traced TOP tc_subcore TRACE OPTIMIZE -O1 SOURCES ${SHARE_DOTS})
tessera_verilate(Vsm TOP tc_sm TRACE OPTIMIZE -O1 SOURCES ${SHARE_DOTS} ${HIDE_DOTS})
target_link_libraries(tessera_sim PRIVATE Vsubcore Vsubcore_traced Vsm)
