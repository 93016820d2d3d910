tessera_library(board tessera_device)
