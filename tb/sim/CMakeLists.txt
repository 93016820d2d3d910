tessera_library(sim tessera_device tessera_io verilated)
include(dot_models.cmake)
include(warp_models.cmake)
include(board_models.cmake)
