tessera_library(sim tessera_device verilated)
include(dot_models.cmake OPTIONAL)
include(warp_models.cmake OPTIONAL)
include(board_models.cmake OPTIONAL)
