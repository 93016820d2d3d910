tessera_library(bench tessera_api ${CMAKE_DL_LIBS})
